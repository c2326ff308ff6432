package dev.quiver.pools.internal.heap;

import static dev.quiver.pools.internal.heap.Rig.KIB;
import static dev.quiver.pools.internal.heap.Rig.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.spi.Block;
import java.time.Duration;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FootprintTest {
    @ParameterizedTest
    @ValueSource(strings = {"Arena", "Direct"})
    void oneKibibyteHoldsOneHugePage(String spec) {
        Rig rig = Rig.of(spec);
        rig.allocate(KIB);
        assertThat(rig.heldBytes()).isEqualTo(2 * MIB);
        rig.releaseAll();
        rig.pool.close();
    }

    @Test
    void aPoolThatIsBarelyUsedTakesOnlyWhatIsWritten() {
        Rig rig = Rig.of("Arena");
        rig.allocate(33 * KIB);

        assertThat(rig.system.residentBytes()).isEqualTo(36 * KIB);
    }

    @ParameterizedTest
    @CsvSource({"1, 100, 1", "1, 100, 2", "1, 8, 2", "20, 700, 2", "1, 50, 8", "1, 10, 40"})
    void varyingBatchesHoldLittleMoreThanThePeak(int leastMib, int mostMib, int liveBatches) {
        Rig rig = Rig.of("Arena");
        Random random = new Random(mostMib);
        for (int batch = 0; batch < 1_000; batch++) {
            rig.allocate(random.nextLong(leastMib * MIB, mostMib * MIB));
            if (rig.blocks.size() == liveBatches) {
                rig.release(rig.blocks.get(liveBatches > 2 ? random.nextInt(liveBatches) : 0));
            }
        }
        assertThat(rig.pool.statistics().peakBytes()).isLessThanOrEqualTo(rig.peakLiveBytes * 11 / 10 + 16 * MIB);
        assertThat(rig.pool.statistics().reuseRate()).isGreaterThan(0.9);
    }

    @Test
    void growingBatchesReuseWhatTheSmallerOnesFreed() {
        Rig rig = Rig.of("Arena");
        for (long bytes = 8 * MIB; bytes < 900 * MIB; bytes += bytes / 10) {
            rig.allocate(bytes);
            if (rig.blocks.size() == 2) {
                rig.release(rig.blocks.get(0));
            }
        }
        assertThat(rig.pool.statistics().peakBytes()).isLessThanOrEqualTo(rig.peakLiveBytes * 11 / 10);
    }

    @Test
    void residentSizeLevelsOffWithMixedLifetimes() {
        Rig rig = Rig.of("Arena");
        Random random = new Random(5);
        Block[] slots = new Block[400];
        long[] peakResidentBytes = new long[4];
        for (int step = 0; step < 200_000; step++) {
            // The last slots are replaced hundreds of times less often than the first.
            int slot = (int) (slots.length * Math.pow(random.nextDouble(), 6));
            if (slots[slot] != null) {
                slots[slot].release();
            }
            slots[slot] = rig.pool.allocate(random.nextInt(1 << (6 + random.nextInt(17))));
            if (step % 500 == 0) {
                rig.pass(Duration.ofSeconds(1));
                int quarter = step / 50_000;
                peakResidentBytes[quarter] = Math.max(peakResidentBytes[quarter], rig.system.residentBytes());
            }
        }
        assertThat(peakResidentBytes[3]).isLessThanOrEqualTo(peakResidentBytes[0] * 5 / 4);
    }

    @ParameterizedTest
    @ValueSource(longs = {KIB, 64 * KIB, 8 * MIB, 100 * MIB})
    void steadyStateMakesNoSystemCall(long bytes) {
        Rig rig = Rig.of("Arena");
        Block last = rig.allocate(bytes);
        for (int round = 0; round < 100; round++) {
            Block next = rig.allocate(bytes);
            rig.release(last);
            last = next;
            rig.pass(Duration.ofSeconds(1));
            if (round == 0) {
                rig.system.calls.clear();
            }
        }
        assertThat(rig.system.calls).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(longs = {4 * KIB, 32 * KIB, 64 * KIB, 128 * KIB, 8 * MIB})
    void equalBuffersStartInDifferentCacheLines(long bytes) {
        Rig rig = Rig.of("Arena");
        assertThat(Stream.generate(() -> rig.allocate(bytes).address() % 4096).limit(64))
                .doesNotHaveDuplicates();
        assertThat(rig.heldBytes()).isLessThanOrEqualTo(64 * bytes + 2 * MIB);
    }

    @Test
    void memoryGoesBackAfterTheIdleTimeAndNotBefore() {
        Rig rig = Rig.of("Arena:idle=4s");
        rig.allocate(KIB);
        rig.release(rig.allocate(100 * MIB));
        rig.pass(Duration.ofSeconds(3));
        assertThat(rig.heldBytes()).isEqualTo(102 * MIB);
        rig.pass(Duration.ofSeconds(2));
        assertThat(rig.heldBytes()).isEqualTo(2 * MIB);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Arena", "Direct"})
    void theReserveIsThereFromTheStartServesAnySizeAndStays(String name) {
        Rig rig = Rig.of(name + ":reserve=32m");
        long calls = rig.pool.statistics().systemCalls();
        rig.allocate(KIB);
        rig.allocate(30 * MIB);
        assertThat(rig.pool.statistics().systemCalls()).isEqualTo(calls);
        assertThat(rig.pool.statistics().reuseRate()).isEqualTo(1);
        rig.allocate(10 * MIB);
        rig.releaseAll();
        rig.pass(Duration.ofMinutes(1));
        rig.pool.trim();
        assertThat(rig.heldBytes()).isEqualTo(32 * MIB);
        rig.pool.close();
        assertThat(rig.heldBytes()).isZero();
    }

    @Test
    void withoutPretouchOnlyTheReserveIsPopulated() {
        Rig rig = Rig.of("Arena:pretouch=false:reserve=4m");
        rig.allocate(100 * MIB, 0);
        assertThat(rig.system.residentBytes()).isEqualTo(4 * MIB);
    }

    @Test
    void aSmallBufferDoesNotKeepALargeDirectBufferAlive() {
        Rig rig = Rig.of("Direct");
        rig.release(rig.allocate(20 * MIB));
        rig.allocate(KIB);
        rig.pool.trim();
        assertThat(rig.heldBytes()).isEqualTo(2 * MIB);
        rig.releaseAll();
        rig.pool.close();
    }
}
