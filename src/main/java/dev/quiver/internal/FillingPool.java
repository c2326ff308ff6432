package dev.quiver.internal;

import dev.quiver.PoolStatistics;
import dev.quiver.internal.Settings.Fill;
import dev.quiver.internal.os.RawMemory;
import dev.quiver.spi.Block;
import dev.quiver.spi.Pool;

/** Gives any pool {@code quiver.fill}. */
public final class FillingPool implements Pool {
    /** Two patterns, so that a dump tells a read before any write from a read after the free. */
    public static final byte UNWRITTEN = (byte) 0xA5;

    public static final byte FREED = (byte) 0xDE;

    private final Pool pool;
    private final boolean poison;

    private FillingPool(Pool pool, boolean poison) {
        this.pool = pool;
        this.poison = poison;
    }

    public static Pool around(Pool pool, Fill fill) {
        return fill == Fill.NONE ? pool : new FillingPool(pool, fill == Fill.POISON);
    }

    @Override
    public Block allocate(long bytes) {
        Block block = pool.allocate(bytes);
        RawMemory.fill(block.address(), bytes, poison ? UNWRITTEN : 0);
        return poison ? new Poisoned(block, bytes) : block;
    }

    @Override
    public PoolStatistics statistics() {
        return pool.statistics();
    }

    @Override
    public void trim() {
        pool.trim();
    }

    @Override
    public void close() {
        pool.close();
    }

    private record Poisoned(Block block, long bytes) implements Block {
        @Override
        public long address() {
            return block.address();
        }

        @Override
        public void release() {
            RawMemory.fill(block.address(), bytes, FREED);
            block.release();
        }
    }
}
