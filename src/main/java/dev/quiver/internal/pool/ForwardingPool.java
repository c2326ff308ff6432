package dev.quiver.internal.pool;

import dev.quiver.PoolStatistics;
import dev.quiver.spi.Block;
import dev.quiver.spi.Hint;
import dev.quiver.spi.Pool;
import org.jspecify.annotations.Nullable;

/** A pool that adds something to another, and passes on all but the allocations. */
public abstract class ForwardingPool implements Pool {
    protected final Pool pool;

    protected ForwardingPool(Pool pool) {
        this.pool = pool;
    }

    /** Allocates by way of {@link #forward}. */
    protected abstract Block obtain(long bytes, @Nullable Hint hint);

    protected final Block forward(long bytes, @Nullable Hint hint) {
        return hint == null ? pool.allocate(bytes) : pool.allocate(bytes, hint);
    }

    @Override
    public Block allocate(long bytes) {
        return obtain(bytes, null);
    }

    @Override
    public final Block allocate(long bytes, Hint hint) {
        return obtain(bytes, hint);
    }

    @Override
    public PoolStatistics statistics() {
        return pool.statistics();
    }

    @Override
    public PoolStatistics quickStatistics() {
        return pool.quickStatistics();
    }

    @Override
    public long directBytes() {
        return pool.directBytes();
    }

    @Override
    public long cachedBytes() {
        return pool.cachedBytes();
    }

    @Override
    public void trim() {
        pool.trim();
    }

    @Override
    public void close() {
        pool.close();
    }
}
