package dev.quiver.tracing.internal;

import dev.quiver.PoolStatistics;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * A pool's bytes in huge pages, for those who poll. To find them the kernel walks all the process's page tables, and
 * holds up its other threads' mappings meanwhile, so one answer serves for a while.
 */
public final class HugePageGauge {
    /** A walk takes tens of milliseconds with a heap of a few GiB. */
    private static final long KEPT_NANOS = 30_000_000_000L;

    private final LongSupplier clockNanos;
    private long dueNanos;
    private long bytes;

    public HugePageGauge(LongSupplier clockNanos) {
        this.clockNanos = clockNanos;
        dueNanos = clockNanos.getAsLong();
    }

    /** Never more than the pool holds {@code now}. Calls {@code withHugePages} only when an answer is due. */
    public synchronized long bytes(PoolStatistics now, Supplier<PoolStatistics> withHugePages) {
        if (now.heldBytes() > 0 && clockNanos.getAsLong() - dueNanos >= 0) {
            bytes = withHugePages.get().hugePageBytes();
            dueNanos = clockNanos.getAsLong() + KEPT_NANOS;
        }
        return Math.min(bytes, now.heldBytes());
    }
}
