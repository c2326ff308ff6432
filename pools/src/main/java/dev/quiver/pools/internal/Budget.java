package dev.quiver.pools.internal;

import java.util.concurrent.atomic.AtomicLong;

/** Counts bytes against a limit, for pools that keep no table of their own. */
public final class Budget {
    private final String pool;
    private final long limitBytes;
    private final AtomicLong usedBytes = new AtomicLong();
    private final AtomicLong peakBytes = new AtomicLong();

    public Budget(String pool, long limitBytes) {
        this.pool = pool;
        this.limitBytes = limitBytes;
    }

    /** Counts the bytes, or throws if they do not fit. */
    public void take(long bytes) {
        long used;
        do {
            used = usedBytes.get();
            if (bytes > limitBytes - used) {
                throw Exhaustion.atLimit(pool, bytes, used, limitBytes);
            }
        } while (!usedBytes.compareAndSet(used, used + bytes));
    }

    /** Notes a height that was really reached; bytes that were taken for a request that then failed are none. */
    public void notePeak(long bytes) {
        long peak;
        do {
            peak = peakBytes.get();
        } while (bytes > peak && !peakBytes.compareAndSet(peak, bytes));
    }

    public void giveBack(long bytes) {
        usedBytes.addAndGet(-bytes);
    }

    public long usedBytes() {
        return usedBytes.get();
    }

    public long peakBytes() {
        return peakBytes.get();
    }
}
