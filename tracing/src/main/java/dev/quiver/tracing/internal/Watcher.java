package dev.quiver.tracing.internal;

import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Follows chosen buffers from allocation to release, which Arrow's listeners cannot: they learn only a size. */
interface Watcher {
    /**
     * Called before every allocation, on its thread. Null lets the buffer pass at no further cost.
     *
     * @param allocator null, like the manager below, for a pool that serves no Arrow
     */
    @Nullable
    Watch begin(@Nullable BufferAllocator allocator, long bytes);

    /** The life of one buffer: {@code failed}, or else {@code allocated} and perhaps {@code released}. */
    interface Watch {
        default void failed(Throwable cause) {}

        void allocated(long address, @Nullable AllocationManager manager);

        /** Called on any thread, just before the memory goes back. */
        void released();
    }
}
