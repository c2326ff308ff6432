package dev.quiver.tracing.internal;

import dev.quiver.internal.PoolManager;
import dev.quiver.spi.Block;
import dev.quiver.tracing.internal.Watcher.Watch;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Shows the buffers of any factory to a watcher. Only those that it picks get a second manager around their own. */
record WatchingFactory(AllocationManager.Factory inner, Watcher watcher) implements AllocationManager.Factory {
    @Override
    public AllocationManager create(BufferAllocator allocator, long bytes) {
        Watch watch = watcher.begin(allocator, bytes);
        return watch == null ? inner.create(allocator, bytes) : watched(allocator, bytes, watch);
    }

    @Override
    public ArrowBuf empty() {
        return inner.empty();
    }

    private AllocationManager watched(BufferAllocator allocator, long bytes, Watch watch) {
        WatchedBlock block;
        try {
            block = new WatchedBlock(inner.create(Managers.hiddenFromDebugMode(allocator), bytes));
        } catch (RuntimeException | Error e) {
            watch.failed(e);
            throw e;
        }
        AllocationManager manager = PoolManager.of(allocator, block, bytes);
        try {
            watch.allocated(manager);
        } catch (RuntimeException | Error e) {
            block.release();
            throw e;
        }
        block.watch = watch;
        return manager;
    }

    private static final class WatchedBlock implements Block {
        private final AllocationManager manager;

        /** Null until the watch knows of the buffer, so that it never hears of a release alone. */
        private @Nullable Watch watch;

        WatchedBlock(AllocationManager manager) {
            this.manager = manager;
        }

        @Override
        public long address() {
            return Managers.address(manager);
        }

        @Override
        public void release() {
            try {
                if (watch != null) {
                    watch.released();
                }
            } finally {
                Managers.release(manager);
            }
        }
    }
}
