package dev.quiver.tracing.internal;

import dev.quiver.internal.arrow.ManagerInternals;
import dev.quiver.internal.diagnostics.Stack;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * One recorded buffer.
 *
 * @param manager null in a pool that serves no Arrow
 * @param weightBytes the bytes that it stands for: its own, divided by the chance that it had of being recorded
 */
record Sample(
        @Nullable AllocationManager manager,
        long bytes,
        long weightBytes,
        Throwable origin,
        String thread,
        long bornNanos) {

    Stack stack() {
        return Stack.of(origin);
    }

    /** Null once the buffer is released, or where there is no Arrow. */
    @Nullable
    BufferAllocator owner() {
        return manager == null ? null : ManagerInternals.owner(manager);
    }
}
