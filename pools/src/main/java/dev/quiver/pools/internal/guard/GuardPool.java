package dev.quiver.pools.internal.guard;

import dev.quiver.PoolStatistics;
import dev.quiver.internal.diagnostics.Findings;
import dev.quiver.internal.pool.Cap;
import dev.quiver.internal.pool.Exhaustion;
import dev.quiver.internal.pool.Metered;
import dev.quiver.internal.settings.Allocators;
import dev.quiver.pools.internal.heap.Ticker;
import dev.quiver.spi.Block;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolSettings;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Keeps each freed block poisoned in a queue before its memory is used again, and looks for stray writes: as a block is
 * freed, as it leaves the queue, and in all blocks once a second. The queue is the pool's idle memory, so it yields to
 * the limit, to {@code trim} and to time. One lock guards it all, which is enough for tests.
 */
final class GuardPool implements Metered {
    /** The newest block stays even if it is larger. */
    static final long QUARANTINE_BYTES = 64L << 20;

    /** Each keeps two stacks on the heap, of a few KiB together. */
    static final int QUARANTINE_BLOCKS = 8192;

    private static final long LONGEST_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long SHORTEST_PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final Pool memory;
    private final Ticker ticker;
    private final Cap cap;
    private final long idleNanos;

    private final Set<GuardedBlock> live = new HashSet<>();
    private final Deque<GuardedBlock> quarantine = new ArrayDeque<>();
    private final Runnable stopTicks;
    private final Runnable stopSearches;
    private long liveBytes;
    private long quarantinedBytes;
    private long peakBytes;
    private boolean closed;

    GuardPool(Pool memory, PoolSettings settings, Ticker ticker) {
        this.memory = memory;
        this.ticker = ticker;
        cap = Cap.of(settings);
        idleNanos = settings.idle().toNanos();

        stopSearches = Findings.addSearch(this::search);
        stopTicks =
                ticker.repeat(this::tick, Math.max(SHORTEST_PERIOD_NANOS, Math.min(LONGEST_PERIOD_NANOS, idleNanos)));
    }

    @Override
    public synchronized Block allocate(long bytes) {
        Exhaustion.checkRequest(Allocators.GUARD, bytes, closed);
        while (!cap.tryTake(bytes)) {
            if (quarantine.isEmpty() || bytes > cap.limitBytes() - liveBytes) {
                throw Exhaustion.atLimit(Allocators.GUARD, bytes, cap);
            }
            evictOldest();
        }
        Block padded = null;
        try {
            padded = memory.allocate(bytes + 2 * GuardedBlock.RED_BYTES);
            GuardedBlock block = new GuardedBlock(padded, bytes, this::release);
            live.add(block);
            liveBytes += bytes;
            peakBytes = Math.max(peakBytes, liveBytes + quarantinedBytes);
            return block;
        } catch (RuntimeException | VirtualMachineError e) {
            cap.giveBack(bytes);
            if (padded != null) {
                padded.release();
            }
            throw e;
        }
    }

    @Override
    public synchronized long liveBlocks() {
        return live.size();
    }

    @Override
    public synchronized PoolStatistics statistics() {
        PoolStatistics under = memory.quickStatistics();
        return new PoolStatistics(
                liveBytes,
                liveBytes + quarantinedBytes,
                peakBytes,
                0,
                under.allocations(),
                under.reusedAllocations(),
                under.systemCalls());
    }

    @Override
    public synchronized void trim() {
        evictWhile(() -> true);
        memory.trim();
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            stopTicks.run();
            stopSearches.run();
            live.forEach(GuardedBlock::check);
            evictWhile(() -> true);
            memory.close();
        }
    }

    private synchronized void release(GuardedBlock block) {
        block.poison();
        block.freedNanos = ticker.nanos();
        quarantine.addLast(block);
        live.remove(block);
        liveBytes -= block.bytes;
        quarantinedBytes += block.bytes;
        evictWhile(() -> closed
                || quarantine.size() > QUARANTINE_BLOCKS
                || (quarantinedBytes > QUARANTINE_BYTES && quarantine.size() > 1));
    }

    private synchronized void tick() {
        long nowNanos = ticker.nanos();
        evictWhile(() -> nowNanos - quarantine.getFirst().freedNanos >= idleNanos);
        search();
    }

    private synchronized void search() {
        live.forEach(GuardedBlock::check);
        quarantine.forEach(GuardedBlock::check);
    }

    private void evictWhile(BooleanSupplier tooMuch) {
        while (!quarantine.isEmpty() && tooMuch.getAsBoolean()) {
            evictOldest();
        }
    }

    private void evictOldest() {
        GuardedBlock oldest = quarantine.removeFirst();
        quarantinedBytes -= oldest.bytes;
        cap.giveBack(oldest.bytes);
        oldest.giveBack();
    }
}
