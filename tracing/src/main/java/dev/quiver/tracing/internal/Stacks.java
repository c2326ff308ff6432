package dev.quiver.tracing.internal;

import dev.quiver.agent.patch.Watch;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * The {@code stacks} tracer. It counts at the factory, which sees a child allocator that has a listener of its own and
 * a pool that is full. Only an allocation that Arrow's own limit stops never gets there, and takes a listener.
 */
record Stacks(StackLog log) implements Watcher {
    @Override
    public Watch begin(@Nullable BufferAllocator allocator, long bytes) {
        return new Watch() {
            @Override
            public void failed(Throwable cause) {
                log.failed(bytes, cause.toString(), new Throwable());
            }

            @Override
            public void allocated(long address, @Nullable AllocationManager manager) {
                log.allocated(bytes, new Throwable());
            }

            @Override
            public void released() {
                log.released(bytes);
            }
        };
    }
}
