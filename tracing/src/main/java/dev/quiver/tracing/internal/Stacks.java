package dev.quiver.tracing.internal;

import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.AllocationOutcome;
import org.apache.arrow.memory.BufferAllocator;

/**
 * The {@code stacks} tracer. It counts at the factory, which sees a child allocator that has a listener of its own and
 * a pool that is full. Only an allocation that Arrow's own limit stops never gets there, and takes a listener.
 */
record Stacks(StackLog log) implements Watcher {
    @Override
    public Watch begin(BufferAllocator allocator, long bytes) {
        return new Watch() {
            @Override
            public void failed(Throwable cause) {
                log.failed(bytes, cause.toString(), new Throwable());
            }

            @Override
            public void allocated(AllocationManager manager) {
                log.allocated(bytes, new Throwable());
            }

            @Override
            public void released() {
                log.released(bytes);
            }
        };
    }

    /** A child allocator inherits its parent's listener, which already reports. */
    AllocationListener listener(AllocationListener own) {
        return own instanceof Refusals ? own : new Refusals(log, own);
    }

    private record Refusals(StackLog log, AllocationListener own) implements AllocationListener {
        @Override
        public boolean onFailedAllocation(long size, AllocationOutcome outcome) {
            log.refused(size, outcome);
            return own.onFailedAllocation(size, outcome);
        }

        @Override
        public void onPreAllocation(long size) {
            own.onPreAllocation(size);
        }

        @Override
        public void onAllocation(long size) {
            own.onAllocation(size);
        }

        @Override
        public void onRelease(long size) {
            own.onRelease(size);
        }

        @Override
        public void onChildAdded(BufferAllocator parent, BufferAllocator child) {
            own.onChildAdded(parent, child);
        }

        @Override
        public void onChildRemoved(BufferAllocator parent, BufferAllocator child) {
            own.onChildRemoved(parent, child);
        }
    }
}
