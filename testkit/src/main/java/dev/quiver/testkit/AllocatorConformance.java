package dev.quiver.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.quiver.PoolStatistics;
import dev.quiver.Quiver;
import dev.quiver.QuiverAllocator;
import dev.quiver.internal.Engine;
import dev.quiver.internal.Intent;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.spi.Hint;
import dev.quiver.spi.Pool;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.BigIntVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * The JUnit checks that every allocator passes, all through Arrow's own API. Extend it and name the allocator. The test
 * JVM needs {@code --add-opens=java.base/java.nio=ALL-UNNAMED}.
 */
@Timeout(120)
public abstract class AllocatorConformance {
    private static final long MIB = 1 << 20;

    /** Far more than a pool may keep for one small buffer, and than the heap grows by meanwhile. */
    private static final long TRAFFIC_BYTES = 768 * MIB;

    /** For subclasses. */
    protected AllocatorConformance() {}

    /** The name that the allocator's provider gives, perhaps with settings: {@code Arena:pages=small}. */
    protected abstract String allocator();

    /** What the allocator promises; all of it unless overridden. */
    protected Set<Guarantee> guarantees() {
        return EnumSet.allOf(Guarantee.class);
    }

    @Test
    final void isListedAndFoundInAnyLetterCase() {
        String name = allocator().split(":", 2)[0];
        try (QuiverAllocator allocator =
                Quiver.builder().allocator(name.toUpperCase(Locale.ROOT)).build()) {
            assertTrue(allocator.allocatorName().equalsIgnoreCase(name), allocator.allocatorName());
            assertTrue(Quiver.allocators().contains(allocator.allocatorName()));
        }
    }

    @Test
    final void everySizeAroundAPowerOfTwoIsUsableAndAligned() {
        try (QuiverAllocator allocator = exact().build()) {
            List<StampedBuffer> live = new ArrayList<>();
            for (long power = 1; power <= 8 * MIB; power *= 2) {
                for (long bytes = power - 1; bytes <= power + 1; bytes++) {
                    StampedBuffer stamped = StampedBuffer.allocate(allocator, bytes, live.size());
                    live.add(stamped);
                    assertEquals(bytes, stamped.buffer().capacity());
                    if (guarantees().contains(Guarantee.ALIGNED)) {
                        assertEquals(0, stamped.buffer().memoryAddress() % 64, "alignment of " + bytes + " bytes");
                    }
                }
            }
            live.forEach(StampedBuffer::checkAndClose);
        }
    }

    @Test
    final void aBufferAboveTwoGibibytesWorks() {
        long bytes = 2048 * MIB + 8;
        assumeTrue(ProcFiles.availableBytes() > 2 * bytes, "needs 4 GiB of free memory");
        try (QuiverAllocator allocator = builder().build();
                ArrowBuf buffer = allocator.buffer(bytes)) {
            buffer.setLong(0, 1);
            buffer.setLong(bytes - 8, 2);
            assertEquals(List.of(1L, 2L), List.of(buffer.getLong(0), buffer.getLong(bytes - 8)));
        }
    }

    @Test
    final void liveBuffersNeverOverlap() {
        try (QuiverAllocator allocator = exact().build()) {
            Workloads.mixedLifetimes(allocator, 5_000);
        }
    }

    @Test
    final void buffersCanBeFreedOnOtherThreadsAndDeadThreadsStrandNothing()
            throws InterruptedException, ExecutionException {
        try (QuiverAllocator allocator = exact().build()) {
            Workloads.acrossThreads(allocator, 10, 1_000);
            assertEquals(0, allocator.getAllocatedMemory());
            assertEquals(0, allocator.statistics().liveBytes());
            if (guarantees().contains(Guarantee.RETURNS_MEMORY)) {
                allocator.trim();
                assertEquals(0, allocator.statistics().heldBytes());
            }
        }
    }

    @Test
    final void aVectorGrowsAndOutlivesTheChildThatMadeIt() {
        try (QuiverAllocator allocator = builder().build();
                BigIntVector kept = new BigIntVector("kept", allocator)) {
            try (BufferAllocator child = allocator.newChildAllocator("child", 0, Long.MAX_VALUE);
                    BigIntVector made = new BigIntVector("made", child)) {
                for (int i = 0; i < 100_000; i++) {
                    made.setSafe(i, 7L * i);
                }
                made.setValueCount(100_001);
                made.makeTransferPair(kept).transfer();
            }
            assertEquals(699_993, kept.get(99_999));
            assertEquals(1, kept.getNullCount());
        }
    }

    /** As vectors do under the agent, side by side, so that each is in the way of the next. */
    @Test
    final void aBufferThatIsAskedToGrowKeepsItsBytesAndOverlapsNoOther() {
        try (QuiverAllocator allocator = builder().build()) {
            List<Hint> hints =
                    List.of(Hint.GROWING, Hint.GROWING, Hint.GROWING_SPARSE, Hint.GROWING_SPARSE, Hint.SPARSE);
            ArrowBuf[] buffers = new ArrowBuf[hints.size()];
            for (long bytes = 8192; bytes <= 16 * MIB; bytes *= 2) {
                for (int index = 0; index < buffers.length; index++) {
                    ArrowBuf old = buffers[index];
                    Intent intent = Intent.declare(allocator, hints.get(index), "", old, null);
                    ArrowBuf larger = allocator.buffer(bytes);
                    intent.fulfil(larger);
                    long filled = old == null ? 0 : old.capacity();
                    if (old != null) {
                        larger.setBytes(0, old, 0, intent.isInPlace() ? 0 : filled);
                        old.close();
                    }
                    for (long at = filled; at < bytes; at += 4096) {
                        larger.setLong(at, at + index);
                    }
                    buffers[index] = larger;
                }
            }
            for (int index = 0; index < buffers.length; index++) {
                for (long at = 0; at < buffers[index].capacity(); at += 4096) {
                    assertEquals(at + index, buffers[index].getLong(at));
                }
                buffers[index].close();
            }
            assertEquals(0, allocator.statistics().liveBytes());
        }
    }

    @Test
    final void exactRoundingFitsWhatArrowsRoundingCannot() {
        try (QuiverAllocator rounded = builder().maxAllocation(6 * MIB).build();
                QuiverAllocator exact = exact().maxAllocation(6 * MIB).build();
                ArrowBuf fits = exact.buffer(4 * MIB + 1)) {
            assertEquals(4 * MIB + 1, fits.capacity());
            assertThrows(OutOfMemoryException.class, () -> rounded.buffer(4 * MIB + 1));
        }
    }

    @Test
    final void aLeakedBufferStaysValidAfterClose() {
        QuiverAllocator allocator = builder().build();
        List<StampedBuffer> leaked =
                List.of(StampedBuffer.allocate(allocator, 1024, 1), StampedBuffer.allocate(allocator, MIB, 2));
        assertThrows(IllegalStateException.class, allocator::close);
        leaked.forEach(StampedBuffer::check);
    }

    /** By the process's resident size, since a pool's statistics are only its own word. */
    @Test
    final void freedMemoryIsReusedOrReturned() {
        assumeTrue(ProcFiles.residentBytes() > 0, "needs Linux");
        try (QuiverAllocator allocator = builder().build()) {
            for (long bytes : new long[] {64 << 10, 8 * MIB}) {
                long beforeBytes = ProcFiles.residentBytes();
                for (long total = 0; total < TRAFFIC_BYTES; total += bytes) {
                    StampedBuffer.allocate(allocator, bytes, total).checkAndClose();
                }
                long grownBytes = ProcFiles.residentBytes() - beforeBytes;
                assertTrue(
                        grownBytes < TRAFFIC_BYTES * 2 / 3,
                        "With one buffer of " + bytes + " bytes live at a time, the process grew by " + grownBytes / MIB
                                + " MiB");
            }
        }
    }

    @Test
    final void aClosedPoolGivesNoMemory() {
        Pool pool;
        try (QuiverAllocator allocator = builder().build()) {
            allocator.buffer(1024).close();
            pool = Engine.of(allocator).orElseThrow().pool();
        }
        assumeTrue(pool != null, "Arrow's own managers have no pool");
        assertThrows(
                IllegalStateException.class, () -> Objects.requireNonNull(pool).allocate(1024));
    }

    @Test
    final void statisticsFollowTheBuffers() {
        assume(Guarantee.STATISTICS);
        try (QuiverAllocator allocator = builder().build()) {
            try (ArrowBuf small = allocator.buffer(1024);
                    ArrowBuf large = allocator.buffer(8 * MIB)) {
                PoolStatistics during = allocator.statistics();
                assertEquals(2, during.allocations());
                assertTrue(during.liveBytes() >= small.capacity() + large.capacity(), during::toString);
                assertTrue(during.heldBytes() >= during.liveBytes(), during::toString);
            }
            PoolStatistics after = allocator.statistics();
            assertEquals(0, after.liveBytes());
            assertTrue(after.peakBytes() > 8 * MIB, after::toString);
        }
    }

    @Test
    final void theLimitGivesArrowsExceptionAndThePoolStillWorks() {
        assume(Guarantee.LIMIT);
        try (QuiverAllocator allocator = builder().limit(32 * MIB).build()) {
            StampedBuffer kept = StampedBuffer.allocate(allocator, 20 * MIB, 1);
            for (long bytes : new long[] {20 * MIB, 1L << 50, Long.MAX_VALUE / 2}) {
                assertThrows(OutOfMemoryException.class, () -> allocator.buffer(bytes));
                assertEquals(20 * MIB, allocator.getAllocatedMemory());
            }
            StampedBuffer.allocate(allocator, 8 * MIB, 2).checkAndClose();
            kept.checkAndClose();
            StampedBuffer.allocate(allocator, 32 * MIB, 3).checkAndClose();
        }
    }

    @Test
    final void idleMemoryOfAnySizeMakesWayAtTheLimit() {
        assume(Guarantee.LIMIT);
        assume(Guarantee.RETURNS_MEMORY);
        try (QuiverAllocator allocator = builder().limit(32 * MIB).build()) {
            for (long bytes : new long[] {4096, 32 * MIB, 65536, 16 * MIB, MIB, 32 * MIB}) {
                List<ArrowBuf> live = new ArrayList<>();
                for (long total = 0; total < 32 * MIB; total += bytes) {
                    live.add(allocator.buffer(bytes));
                }
                live.forEach(ArrowBuf::close);
                assertTrue(allocator.statistics().peakBytes() <= 32 * MIB);
            }
        }
    }

    @Test
    final void idleMemoryGoesBackOnTrimAndOnClose() {
        assume(Guarantee.RETURNS_MEMORY);
        QuiverAllocator allocator = builder().set("idle", "never").build();
        for (Runnable giveBack : List.<Runnable>of(allocator::trim, allocator::close)) {
            StampedBuffer.allocate(allocator, 1024, 1).checkAndClose();
            StampedBuffer.allocate(allocator, 20 * MIB, 2).checkAndClose();
            giveBack.run();
            assertEquals(0, allocator.statistics().heldBytes());
        }
    }

    /** The class's timeout is what fails this. */
    @Test
    final void idleMemoryGoesBackByItself() throws InterruptedException {
        assume(Guarantee.RETURNS_MEMORY);
        try (QuiverAllocator allocator = builder().set("idle", "50ms").build()) {
            StampedBuffer.allocate(allocator, 1024, 1).checkAndClose();
            StampedBuffer.allocate(allocator, 20 * MIB, 2).checkAndClose();
            while (allocator.statistics().heldBytes() > 0) {
                Thread.sleep(10);
            }
            assertTrue(allocator.statistics().peakBytes() >= 20 * MIB);
        }
    }

    @Test
    final void fillHidesWhatTheLastUserWrote() {
        assume(Guarantee.FILL);
        for (String fill : List.of("zero", "poison")) {
            try (QuiverAllocator allocator = builder().set("fill", fill).build()) {
                for (long bytes : new long[] {1024, 1024, MIB, MIB}) {
                    try (ArrowBuf buffer = allocator.buffer(bytes)) {
                        for (long at = 0; at < bytes; at += Long.BYTES) {
                            assertEquals(fill.equals("zero") ? 0 : 0xA5A5A5A5A5A5A5A5L, buffer.getLong(at));
                            buffer.setLong(at, -1);
                        }
                    }
                }
            }
        }
    }

    private Quiver.Builder builder() {
        return Quiver.builder().allocator(allocator());
    }

    private Quiver.Builder exact() {
        return builder().set("rounding", "exact");
    }

    private void assume(Guarantee guarantee) {
        assumeTrue(guarantees().contains(guarantee), () -> allocator() + " does not promise " + guarantee);
    }
}
