package dev.quiver.tracing.internal;

import dev.quiver.internal.Limits;
import dev.quiver.internal.Tracer;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.AllocationOutcome;
import org.apache.arrow.memory.AllocationOutcomeDetails;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Stands before the program's own listener, for what never reaches a factory: Arrow's refusals, and child allocators. */
record TracingListener(
        AllocationListener own,
        Limits limits,
        @Nullable StackLog log,
        @Nullable Leaks leaks) implements Tracer.Listener {
    @Override
    public boolean onFailedAllocation(long size, AllocationOutcome outcome) {
        if (log != null) {
            log.refused(size, outcome);
        }
        // A program that frees something and tries again is not in trouble.
        boolean retries = own.onFailedAllocation(size, outcome);
        if (!retries) {
            limits.onFailedAllocation(size, outcome);
        }
        if (leaks != null && !retries) {
            Leaks reports = leaks;
            outcome.getDetails()
                    .map(AllocationOutcomeDetails::getFailedAllocator)
                    .ifPresent(full -> reports.refused(full, size));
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
        if (leaks != null) {
            leaks.origins.created(child);
        }
        own.onChildAdded(parent, child);
    }

    @Override
    public void onChildRemoved(BufferAllocator parent, BufferAllocator child) {
        if (leaks != null) {
            leaks.origins.closed(child);
        }
        own.onChildRemoved(parent, child);
    }
}
