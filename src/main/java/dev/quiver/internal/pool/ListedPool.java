package dev.quiver.internal.pool;

import static dev.quiver.internal.text.Units.formatBytes;

import dev.quiver.PoolStatistics;
import dev.quiver.spi.Block;
import dev.quiver.spi.Hint;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolExhaustedException;
import dev.quiver.spi.PoolSettings;
import java.lang.ref.Cleaner;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A pool as one of the {@link ProcessPools}. Those may be of another copy of Quiver, so they know it only as a supplier
 * of figures and as a task that makes room.
 */
public final class ListedPool extends ForwardingPool implements Supplier<long[]>, Runnable {
    static final int BLOCKS = 0;
    static final int LIVE_BYTES = 1;
    static final int HELD_BYTES = 2;

    /** The list is weak. Memory that a program has lost track of is what the gauges are for, so these are kept. */
    private static final Set<ListedPool> KEPT = ConcurrentHashMap.newKeySet();

    private final boolean sharesLimit;
    private final LongAdder refusals = new LongAdder();
    private volatile boolean closed;

    private ListedPool(Pool pool, boolean sharesLimit) {
        super(pool);

        this.sharesLimit = sharesLimit;
    }

    /** Lists the pool for as long as the result is reachable. */
    public static ListedPool of(Pool pool, PoolSettings settings) {
        ListedPool listed = new ListedPool(pool, settings.limitIsShared());
        ProcessPools.add(listed);
        return listed;
    }

    /** Lists it until it is closed and empty. */
    public ListedPool keep() {
        KEPT.add(this);
        return this;
    }

    /** Closes it once that object is unreachable, which the pool itself must not prevent. */
    public void closeAfter(Object owner) {
        Unloading.CLEANER.register(owner, this::close);
    }

    @Override
    public Block allocate(long bytes) {
        // Not by way of obtain: this is the hot path, and already about as deep as the JIT inlines.
        try {
            return pool.allocate(bytes);
        } catch (PoolExhaustedException e) {
            return retry(bytes, null, e);
        }
    }

    @Override
    protected Block obtain(long bytes, @Nullable Hint hint) {
        try {
            return forward(bytes, hint);
        } catch (PoolExhaustedException e) {
            return retry(bytes, hint, e);
        }
    }

    /** Here no pool's lock is held, so two that need each other's idle memory cannot deadlock. */
    private Block retry(long bytes, @Nullable Hint hint, PoolExhaustedException refusal) {
        try {
            if (!sharesLimit || !ProcessPools.trimAllBut(this)) {
                throw refusal;
            }
            return forward(bytes, hint);
        } catch (PoolExhaustedException e) {
            refusals.increment();
            throw e;
        }
    }

    public long refusals() {
        return refusals.sum();
    }

    /** False for a user's own pool. */
    public boolean isBuiltIn() {
        return pool instanceof Metered && !(pool instanceof MeteredPool);
    }

    /** The figures of the memory that the JVM does not count itself. */
    @Override
    public long[] get() {
        PoolStatistics figures = pool.quickStatistics();
        long heldBytes = Math.max(0, figures.heldBytes() - pool.directBytes());
        long blocks = heldBytes > 0 && pool instanceof Metered metered ? metered.liveBlocks() : 0;
        return new long[] {blocks, Math.min(heldBytes, figures.liveBytes()), heldBytes};
    }

    @Override
    public void run() {
        if (sharesLimit) {
            pool.trim();
        }
    }

    @Override
    public void close() {
        pool.close();
        closed = true;
        keep();
        KEPT.removeIf(kept -> kept.closed && kept.pool.quickStatistics().liveBytes() == 0);
    }

    /** For the agent's last line. */
    @Override
    public String toString() {
        PoolStatistics now = statistics();
        if (now.equals(PoolStatistics.NONE)) {
            return "the pool counted nothing";
        }
        return now.allocations() + " allocations (" + Math.round(100 * now.reuseRate()) + "% reused), live "
                + formatBytes(now.liveBytes()) + ", held " + formatBytes(now.heldBytes()) + ", peak "
                + formatBytes(now.peakBytes()) + ", in huge pages " + formatBytes(now.hugePageBytes()) + ", "
                + now.systemCalls() + " system calls";
    }

    /** Apart, so that its thread starts only when needed. */
    private static final class Unloading {
        static final Cleaner CLEANER = Cleaner.create();
    }
}
