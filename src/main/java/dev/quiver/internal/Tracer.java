package dev.quiver.internal;

import dev.quiver.spi.Pool;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** What the tracing module adds to an {@link Engine}. */
public interface Tracer extends AutoCloseable {
    /** Found through {@code ServiceLoader}, and only when {@code quiver.trace} is set. */
    interface Provider {
        /** {@code pool} is null under Arrow's own managers. */
        Tracer open(TraceSettings settings, String allocator, @Nullable Pool pool);
    }

    AllocationManager.Factory decorate(AllocationManager.Factory factory);

    /** The listener for a root allocator whose program gave {@code own}. */
    AllocationListener listener(AllocationListener own);

    void rootClosing(BufferAllocator root);

    /** Writes what is due at the end. A second call does nothing. */
    @Override
    void close();
}
