package dev.quiver.tracing.internal;

import dev.quiver.internal.PoolManager;
import dev.quiver.internal.arrow.ManagerInternals;
import dev.quiver.spi.Block;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** Puts Quiver's adapter around the managers of any factory, so that their release can be watched. */
final class Managers {
    private Managers() {}

    /** Allocates from any factory, and puts Quiver's adapter around the manager unless it is one. */
    static PoolManager create(AllocationManager.Factory factory, BufferAllocator allocator, long bytes) {
        boolean debug = RootAllocator.isDebug();
        AllocationManager manager =
                factory.create(debug ? ManagerInternals.hiddenFromDebugMode(allocator) : allocator, bytes);
        return !debug && manager instanceof PoolManager adapter
                ? adapter
                : PoolManager.of(allocator, new ManagedBlock(manager), bytes);
    }

    private record ManagedBlock(AllocationManager manager) implements Block {
        @Override
        public long address() {
            return ManagerInternals.address(manager);
        }

        @Override
        public void release() {
            ManagerInternals.release(manager);
        }
    }
}
