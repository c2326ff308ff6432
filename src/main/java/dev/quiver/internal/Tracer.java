package dev.quiver.internal;

import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.BufferAllocator;

/** What the tracing module adds to an {@link Engine}. */
public interface Tracer extends AutoCloseable {
    /** Found through {@code ServiceLoader}, and only when {@code quiver.trace} is set. */
    interface Provider {
        Tracer open(TraceSettings settings);
    }

    AllocationManager.Factory decorate(AllocationManager.Factory factory);

    /** The listener for a root allocator whose program gave {@code own}. */
    AllocationListener listener(AllocationListener own);

    void rootClosing(BufferAllocator root);

    @Override
    void close();
}
