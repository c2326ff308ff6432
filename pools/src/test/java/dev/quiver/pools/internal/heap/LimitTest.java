package dev.quiver.pools.internal.heap;

import static dev.quiver.pools.internal.heap.Rig.KIB;
import static dev.quiver.pools.internal.heap.Rig.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.quiver.spi.Block;
import dev.quiver.spi.PoolExhaustedException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LimitTest {
    @Test
    void theRefusalGivesTheFigures() {
        Rig rig = Rig.of("Arena:limit=32m");
        rig.allocate(20 * MIB);
        assertThatThrownBy(() -> rig.allocate(16 * MIB))
                .isInstanceOf(PoolExhaustedException.class)
                .hasMessage("Arena cannot allocate 16777216 bytes (16 MiB): it holds 20971520 bytes (20 MiB), and"
                        + " quiver.limit is 33554432 bytes (32 MiB). Release buffers or raise the limit.");
    }

    @ParameterizedTest
    @CsvSource({"Arena, 64", "Arena, 1024", "Arena, 5120", "Arena, 4096", "Direct, 64", "Direct, 1024", "Direct, 5120"})
    void aSmallLimitCanBeUsedToTheFull(String name, long limitKib) {
        Rig rig = Rig.of(name + ":limit=" + limitKib + "k");
        rig.release(rig.allocate(KIB));
        rig.allocate(limitKib * KIB);
        assertThatThrownBy(() -> rig.allocate(1)).isInstanceOf(PoolExhaustedException.class);
        assertThat(rig.pool.statistics().peakBytes()).isEqualTo(limitKib * KIB);
        rig.releaseAll();
        rig.pool.close();
    }

    @Test
    void roomInAHeldPageIsFoundWhenTheLowestFitWouldNeedANewOne() {
        Rig rig = Rig.of("Arena:limit=8m");
        Block lowest = rig.allocate(2 * MIB);
        rig.allocate(2 * MIB);
        rig.release(lowest);
        rig.allocate(5 * MIB);
        assertThat(rig.heldBytes()).isEqualTo(8 * MIB);
        rig.allocate(MIB);
        assertThat(rig.pool.statistics().liveBytes()).isEqualTo(8 * MIB);
    }

    @Test
    void theReserveGivesWayOnlyWhereThatMakesRoom() {
        Rig rig = Rig.of("Arena:limit=32m:reserve=32m");
        Block first = rig.allocate(10 * MIB);
        rig.allocate(2 * MIB);
        rig.release(first);
        assertThatThrownBy(() -> rig.allocate(31 * MIB)).isInstanceOf(PoolExhaustedException.class);
        assertThat(rig.heldBytes()).isEqualTo(32 * MIB);
        rig.allocate(30 * MIB);
        assertThat(rig.pool.statistics().peakBytes()).isEqualTo(32 * MIB);
    }

    @ParameterizedTest
    @ValueSource(strings = {"reserve", "commit", "populate"})
    void aRefusalByTheSystemLeavesNothingHeldAndThePoolWorking(String call) {
        Rig rig = Rig.of("Arena");
        rig.system.fails = call::equals;
        assertThatThrownBy(() -> rig.allocate(100 * MIB))
                .isInstanceOf(PoolExhaustedException.class)
                .hasMessageContaining(call + ": injected");
        assertThat(rig.heldBytes() + rig.system.committedBytes()).isZero();
        rig.system.fails = any -> false;
        rig.allocate(100 * MIB);
        assertThat(rig.heldBytes()).isEqualTo(100 * MIB);
    }

    @Test
    void aRefusalFromFragmentationGivesTheLiveBytes() {
        Rig rig = Rig.of("Arena:limit=8m");
        rig.system.otherMappings = 60_000;
        List<Block> blocks = Stream.generate(() -> rig.allocate(MIB)).limit(8).toList();
        IntStream.of(1, 3, 5, 7).forEach(i -> rig.release(blocks.get(i)));
        assertThatThrownBy(() -> rig.allocate(2 * MIB))
                .hasMessageContaining("it holds 8388608 bytes (8 MiB)")
                .hasMessageContaining("Only 4194304 bytes (4 MiB) is live");
    }

    @ParameterizedTest
    @CsvSource({"Arena:limit=16m, false, 18", "Arena, true, 18", "Arena, false, 1026"})
    void oneKibibyteCommitsLittleAndTakesFewAddressesWhereTheyAreScarce(String spec, boolean scarce, long mappedMib) {
        Rig rig = new Rig();
        rig.system.limitsAddresses = scarce;
        rig.open(spec).allocate(KIB);
        assertThat(rig.system.committedBytes()).isEqualTo(8 * MIB);
        assertThat(rig.system.mappedBytes()).isEqualTo(mappedMib * MIB);
    }

    @Test
    void equalBuffersLeaveFewScarceAddressesUnused() {
        Rig rig = new Rig();
        rig.system.limitsAddresses = true;
        rig.open("Arena");
        Stream.generate(() -> rig.allocate(33 * MIB)).limit(20).forEach(block -> {});

        assertThat(rig.system.mappedBytes()).isLessThanOrEqualTo(20 * 34 * MIB);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void freedMemoryStaysReadableButNotCommitted(boolean scarceAddresses) {
        Rig rig = new Rig();
        rig.system.limitsAddresses = scarceAddresses;
        Block small = rig.open("Arena").allocate(64 * KIB);
        Block large = rig.allocate(2048 * MIB, 1);
        rig.releaseAll();
        rig.pass(Duration.ofSeconds(9));
        assertThat(rig.system.committedBytes()).isZero();
        assertThat(rig.system.isReadable(small.address())).isTrue();
        assertThat(rig.system.isReadable(large.address())).isEqualTo(!scarceAddresses);
    }

    @Test
    @Timeout(30)
    void aThreadAtTheLimitWaitsForAPurgeThatIsUnderWay() throws Exception {
        Rig rig = Rig.of("Arena:limit=32m");
        // This keeps the extent in use, so the purge is the trim's last call.
        rig.allocate(2 * MIB);
        rig.release(rig.allocate(30 * MIB));
        FutureTask<Block> allocation = new FutureTask<>(() -> rig.pool.allocate(30 * MIB));
        Thread thread = new Thread(allocation);
        rig.system.during = call -> {
            rig.system.during = later -> {};
            thread.start();
            while (thread.getState() != Thread.State.TIMED_WAITING && !allocation.isDone()) {
                Thread.onSpinWait();
            }
        };
        rig.pool.trim();
        rig.system.write(allocation.get().address(), 30 * MIB);
    }

    @Test
    void aClosedPoolRefusesAndUnmapsWithItsLastBlock() {
        Rig rig = Rig.of("Arena");
        Block block = rig.allocate(KIB);
        rig.pool.close();
        assertThatThrownBy(() -> rig.allocate(KIB)).isInstanceOf(IllegalStateException.class);
        assertThat(rig.system.isResident(block.address(), KIB)).isTrue();
        rig.release(block);
        assertThat(rig.system.mappings).isEmpty();
    }
}
