package dev.quiver.tracing.internal;

import dev.quiver.internal.PoolManager;
import dev.quiver.internal.arrow.ManagerInternals;
import dev.quiver.tracing.internal.Watcher.Watch;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** Shows the buffers of any factory to a watcher. Those that it does not pick pass untouched. */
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
        PoolManager manager;
        try {
            manager = Managers.create(inner, allocator, bytes);
        } catch (RuntimeException | Error e) {
            watch.failed(e);
            throw e;
        }
        try {
            watch.allocated(manager.memoryAddress(), manager);
            manager.beforeRelease(watch::released);
            return manager;
        } catch (RuntimeException | Error e) {
            ManagerInternals.release(manager);
            throw e;
        }
    }
}
