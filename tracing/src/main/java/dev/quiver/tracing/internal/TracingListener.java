package dev.quiver.tracing.internal;

import dev.quiver.internal.Tracer;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.AllocationOutcome;
import org.apache.arrow.memory.BufferAllocator;

/** Stands before the program's own listener, for what never reaches a factory: Arrow's refusals, and child allocators. */
record TracingListener(AllocationListener own, ArrowTracer tracer) implements Tracer.Listener {
    @Override
    public boolean onFailedAllocation(long size, AllocationOutcome outcome) {
        tracer.limited(size, outcome);
        // A program that frees something and tries again is not in trouble.
        boolean retries = own.onFailedAllocation(size, outcome);
        if (!retries) {
            tracer.refused(size, outcome);
        }
        return retries;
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
        tracer.created(child);
        own.onChildAdded(parent, child);
    }

    @Override
    public void onChildRemoved(BufferAllocator parent, BufferAllocator child) {
        tracer.childClosed(child);
        own.onChildRemoved(parent, child);
    }
}
