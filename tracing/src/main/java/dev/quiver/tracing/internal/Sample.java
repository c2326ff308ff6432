package dev.quiver.tracing.internal;

import dev.quiver.internal.Stack;
import dev.quiver.internal.arrow.ManagerInternals;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * One recorded buffer.
 *
 * @param weightBytes the bytes that it stands for: its own, divided by the chance that it had of being recorded
 */
record Sample(AllocationManager manager, long weightBytes, Throwable origin, String thread, long bornNanos) {
    long bytes() {
        return manager.getSize();
    }

    Stack stack() {
        return Stack.of(origin);
    }

    /** Null once the buffer is released. */
    @Nullable
    BufferAllocator owner() {
        return ManagerInternals.owner(manager);
    }
}
