package dev.quiver.internal;

import dev.quiver.internal.pool.ForwardingPool;
import dev.quiver.internal.settings.Fill;
import dev.quiver.spi.Block;
import dev.quiver.spi.Hint;
import dev.quiver.spi.Pool;
import org.jspecify.annotations.Nullable;

/** Gives any pool {@code quiver.fill}. */
final class FillingPool extends ForwardingPool {

    private final Fill fill;

    private FillingPool(Pool pool, Fill fill) {
        super(pool);

        this.fill = fill;
    }

    static Pool around(Pool pool, Fill fill) {
        return fill == Fill.NONE ? pool : new FillingPool(pool, fill);
    }

    @Override
    protected Block obtain(long bytes, @Nullable Hint hint) {
        Block block = forward(bytes, hint);
        try {
            fill.afterAllocate(block.address(), bytes);
            return fill == Fill.POISON ? new Poisoned(block, bytes) : block;
        } catch (VirtualMachineError e) {
            block.release();
            throw e;
        }
    }

    private record Poisoned(Block block, long bytes) implements Block {
        @Override
        public long address() {
            return block.address();
        }

        @Override
        public void release() {
            try {
                Fill.POISON.beforeRelease(block.address(), bytes);
            } finally {
                block.release();
            }
        }
    }
}
