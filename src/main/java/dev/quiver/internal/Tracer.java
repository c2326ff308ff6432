package dev.quiver.internal;

import dev.quiver.internal.settings.TraceSettings;
import dev.quiver.spi.Pool;
import java.util.function.LongSupplier;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** What the tracing module adds to an {@link Engine}. */
public interface Tracer extends AutoCloseable {
    /** Found through {@code ServiceLoader}, and only when {@code quiver.trace} is set. */
    interface Provider {
        /** {@code pool} is null under Arrow's own managers. */
        Tracer open(TraceSettings settings, String allocator, @Nullable Pool pool, Limits limits);

        /** The same tracers around a pool that serves no Arrow. Closing the result ends them, and leaves that pool open. */
        Pool around(Pool pool, TraceSettings settings, String allocator, long limitBytes, LongSupplier refusals);
    }

    /** Stands before the program's own. */
    interface Listener extends AllocationListener {
        AllocationListener own();
    }

    AllocationManager.Factory decorate(AllocationManager.Factory factory);

    /** The listener for a root allocator whose program gave {@code own}. */
    AllocationListener listener(AllocationListener own);

    /** Called on the thread that is about to allocate that size. */
    void rounded(long askedBytes, long bytes);

    void rootCreated(BufferAllocator root);

    /** Of a child, only the agent can tell. */
    void closing(BufferAllocator allocator);

    /** Tells of a buffer that no factory made, and returns what to run at its release. */
    Runnable foreign(AllocationManager manager, BufferAllocator allocator);

    /** Writes what is due at the end. A second call does nothing. */
    @Override
    void close();
}
