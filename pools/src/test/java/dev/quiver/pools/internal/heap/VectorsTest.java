package dev.quiver.pools.internal.heap;

import static dev.quiver.pools.internal.heap.Rig.KIB;
import static dev.quiver.pools.internal.heap.Rig.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.spi.Block;
import dev.quiver.spi.Hint;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Resident size, faults and copies under the ways in which Arrow's vectors use memory, told to the pool or not. */
class VectorsTest {
    private static final long HUGE_PAGE = 2 * MIB;
    private static final long SLACK = 8 * MIB;

    private final Rig rig = new Rig();

    @ParameterizedTest
    @ValueSource(longs = {8, 32, 1024, 8192, 32_768, 97_657})
    void aSparseBufferCostsWhatIsWritten(long kib) {
        rig.open("Arena");
        for (int vector = 0; vector < 64; vector++) {
            rig.allocate(kib * KIB, 2 * KIB, Hint.SPARSE);
        }

        assertThat(rig.system.peakResidentBytes).isBetween(64 * 4 * KIB, 64 * 8 * KIB);
    }

    @Test
    void aSparseBufferDoesNotKeepThePagesThatOthersHaveLeft() {
        rig.open("Arena");
        build(8, 20 * MIB, true);
        rig.release(rig.allocate(100 * MIB));
        for (long bytes : new long[] {MIB, 32 * MIB}) {
            rig.allocate(bytes, KIB, Hint.SPARSE);
        }
        rig.pass(Duration.ofSeconds(7));

        assertThat(rig.system.residentBytes()).isLessThan(64 * KIB);
    }

    @ParameterizedTest
    @CsvSource({"32768, 20", "97657, 2100", "4096, 20"})
    void withoutAHintAnOversizedBufferCostsTheHugePagesThatItTouches(long kib, long writtenKib) {
        rig.open("Arena");
        for (int vector = 0; vector < 32; vector++) {
            rig.allocate(kib * KIB, writtenKib * KIB);
        }

        assertThat(rig.system.peakResidentBytes).isLessThanOrEqualTo(32 * (writtenKib * KIB + 2 * HUGE_PAGE));
    }

    @ParameterizedTest
    @CsvSource({
        "Arena, 1, 266240",
        "Arena, 4, 81920",
        "Arena, 16, 19200",
        "Arena, 64, 5120",
        "Arena, 200, 1100",
        "Arena:limit=2g, 64, 5120",
        "Arena:pages=small, 100, 2100",
        "Arena:pretouch=false, 100, 2100"
    })
    void columnsGrowWithoutACopyAndPeakWithinATenthOfWhatIsWritten(String spec, int columns, long kib) {
        rig.open(spec);
        build(columns, kib * KIB, true);

        assertThat(rig.copiedBytes).isEqualTo(32 * KIB * columns);
        assertThat(rig.system.peakResidentBytes).isBetween(columns * kib * KIB, columns * kib * KIB * 11 / 10);
    }

    @Test
    void aRangeHasSmallPagesAtItsStartAndHugeOnesFurtherOn() {
        rig.open("Arena").allocate(64 * KIB, 0, Hint.GROWING_SPARSE);
        long address = rig.allocate(64 * MIB, 0, Hint.GROWING_SPARSE).address();

        assertThat(rig.system.isHuge(address + 8 * MIB - 1)).isFalse();
        assertThat(rig.system.isHuge(address + 12 * MIB)).isTrue();
    }

    @ParameterizedTest
    @EnumSource(Hint.class)
    void pretouchingMeansAllOfItInHugePages(Hint hint) {
        rig.open("Arena:pretouch=true");
        for (long bytes : new long[] {32 * KIB, MIB, 32 * MIB}) {
            Block block = rig.allocate(bytes, 0, hint);

            assertThat(rig.system.isResident(block.address(), bytes)).isTrue();
            assertThat(rig.system.isHuge(block.address())).isTrue();
        }
    }

    @ParameterizedTest
    @EnumSource(Hint.class)
    void theReserveServesFirst(Hint hint) {
        rig.open("Arena:reserve=32m").system.calls.clear();
        for (long bytes : new long[] {32 * KIB, MIB, 20 * MIB}) {
            rig.allocate(bytes, bytes, hint);
        }

        assertThat(rig.system.calls).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "Arena, 1, 100, true",
        "Arena, 32, 5, true",
        "Arena, 256, 1, true",
        "Arena:limit=1g, 1, 100, true",
        "Arena:pretouch=true, 1, 100, true",
        "Arena, 1, 100, false",
        "Arena, 8, 13, false",
        "Arena:limit=1g, 1, 100, false"
    })
    void aSteadyLoopFaultsNothingIn(String spec, int columns, long mib, boolean told) {
        rig.open(spec);
        for (int round = 0; round < 8; round++) {
            rig.system.faultedBytes = round == 4 ? 0 : rig.system.faultedBytes;
            build(columns, mib * MIB, told);
            rig.pass(Duration.ofSeconds(1));
        }

        assertThat(rig.system.faultedBytes).isZero();
        assertThat(rig.system.peakResidentBytes).isLessThanOrEqualTo(rig.peakLiveBytes * 21 / 20 + SLACK + HUGE_PAGE);
    }

    @Test
    void eachThreadGetsItsOwnRangesBack() {
        rig.open("Arena");
        Block mine = rig.pool.allocate(MIB, Hint.GROWING);
        ExecutorService other = Executors.newSingleThreadExecutor();
        Supplier<Block> allocate = () -> rig.pool.allocate(MIB, Hint.GROWING);
        Block theirs = CompletableFuture.supplyAsync(allocate, other).join();
        mine.release();
        theirs.release();

        assertThat(CompletableFuture.supplyAsync(allocate, other).join().address())
                .isEqualTo(theirs.address());
        other.shutdown();
    }

    @Test
    void aSteadyLoopSettlesWhereTheKernelCannotMovePages() {
        rig.system.fails = "move"::equals;
        rig.open("Arena");
        for (int round = 0; round < 10; round++) {
            rig.system.faultedBytes = round == 5 ? 0 : rig.system.faultedBytes;
            build(1, 100 * MIB, false);
        }

        assertThat(rig.system.faultedBytes).isZero();
        assertThat(rig.system.calls).containsOnlyOnce("move");
    }

    @Test
    void oneShapeAfterAnotherTakesNoMoreThanTheLargest() {
        rig.open("Arena");
        for (int round = 0; round < 2; round++) {
            build(1, 128 * MIB, true);
            build(128, MIB, true);
            rig.release(rig.allocate(128 * MIB));
            Stream.generate(() -> rig.allocate(256 * KIB)).limit(500).toList().forEach(rig::release);
            build(8, 16 * MIB, true);
        }

        assertThat(rig.system.peakResidentBytes).isLessThanOrEqualTo(136 * MIB + SLACK);
    }

    @Test
    void theEndOfARangeGoesBackThoughItsStartStaysBusy() {
        rig.open("Arena");
        build(1, 64 * MIB, true);
        for (int second = 0; second < 7; second++) {
            build(1, MIB, true);
            rig.pass(Duration.ofSeconds(1));
        }
        rig.system.faultedBytes = 0;
        build(1, MIB, true);

        assertThat(rig.system.residentBytes()).isLessThan(HUGE_PAGE);
        assertThat(rig.system.faultedBytes).isZero();
        rig.pass(Duration.ofSeconds(7));
        assertThat(rig.heldBytes()).isZero();
    }

    @Test
    void aGrowthPastTheLimitLeavesTheBlockAsItWas() {
        Block block = rig.open("Arena:limit=64m").allocate(32 * MIB, 32 * MIB, Hint.GROWING);

        assertThat(block.grow(64 * MIB + 1)).isFalse();
        assertThat(rig.pool.quickStatistics().liveBytes()).isEqualTo(32 * MIB);
        assertThat(rig.grow(block, 64 * MIB, Hint.GROWING)).isSameAs(block);
    }

    @Test
    void aBufferThatOutgrowsItsRangeIsCopiedToALargerOne() {
        Block block = rig.open("Arena").pool.allocate(MIB, Hint.GROWING_SPARSE);

        assertThat(block.grow(2048 * MIB)).isTrue();
        assertThat(block.grow(4096 * MIB)).isFalse();
        assertThat(rig.pool.allocate(4096 * MIB, Hint.GROWING_SPARSE).grow(16_384 * MIB))
                .isTrue();
    }

    @Test
    void pastTheBoundOnAddressesSmallBuffersAreCopiedAndLargeOnesStillGrow() {
        rig.open("Arena");
        long growing = Stream.generate(() -> rig.pool.allocate(64 * KIB, Hint.GROWING_SPARSE))
                .limit(3000)
                .filter(block -> block.grow(128 * KIB))
                .count();

        assertThat(growing).isBetween(500L, 1536L);
        assertThat(rig.pool.allocate(4 * MIB, Hint.GROWING).grow(8 * MIB)).isTrue();
        assertThat(rig.system.mappedBytes()).isLessThan(1L << 42);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whereAddressesOrMappingsAreScarceBuffersAreCopied(boolean addresses) {
        rig.system.limitsAddresses = addresses;
        rig.system.otherMappings = addresses ? 0 : 60_000;
        rig.open("Arena");
        build(2, 16 * MIB, true);

        assertThat(rig.copiedBytes).isEqualTo(2 * (16 * MIB - 32 * KIB));
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 256 * KIB})
    void aReaderFaultsEachPageInOnceEvenIfItKeepsALittleOfEachBatch(long keptBytes) {
        rig.open("Arena");
        Block last = rig.allocate(100 * MIB);
        for (int batch = 0; batch < 100; batch++) {
            Block next = rig.allocate(100 * MIB + batch % 3 * 4L * KIB);
            rig.allocate(keptBytes);
            rig.release(last);
            last = next;
        }

        assertThat(rig.system.faultedBytes).isEqualTo(rig.system.peakResidentBytes);
        assertThat(rig.system.peakResidentBytes).isLessThanOrEqualTo(rig.peakLiveBytes * 11 / 10);
    }

    @Test
    void directReturnsWhatDoublingHasOutgrown() {
        rig.open("Direct");
        Block last = rig.pool.allocate(MIB);
        for (long bytes = 2 * MIB; bytes <= 64 * MIB; bytes *= 2) {
            Block next = rig.pool.allocate(bytes);
            last.release();
            last = next;
        }

        assertThat(rig.pool.statistics().peakBytes()).isLessThanOrEqualTo((32 + 64) * MIB * 11 / 10);
        last.release();
        rig.pool.close();
    }

    /** Fills text columns row by row, as {@code setSafe} does, and frees them. */
    private void build(int columns, long columnBytes, boolean told) {
        Block[] blocks = new Block[columns];
        for (long capacity = 32 * KIB; capacity / 2 < columnBytes; capacity *= 2) {
            for (int column = 0; column < columns; column++) {
                Block old = blocks[column];
                if (told) {
                    blocks[column] = old == null
                            ? rig.allocate(capacity, 0, Hint.SPARSE)
                            : rig.grow(old, capacity, Hint.GROWING_SPARSE);
                } else {
                    blocks[column] = rig.allocate(capacity, capacity / 2);
                    Stream.ofNullable(old).forEach(rig::release);
                }
            }
            for (Block block : blocks) {
                rig.system.write(block.address(), Math.min(capacity, columnBytes));
            }
        }
        List.of(blocks).forEach(rig::release);
    }
}
