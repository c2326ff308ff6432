package dev.quiver.pools.internal.heap;

/**
 * Says how many idle bytes to return before their time, by the heights that the program has reached. Above them it is
 * growing: what it has outgrown would only add to its peak, and goes. Below them it is repeating itself, and would soon
 * fault in again whatever was returned. Threads that race here can only misjudge one purge.
 */
final class Heights {
    /** Below this, page rounding is most of what is idle, and acting on it would only cause system calls. */
    private static final long LEAST_SLACK_BYTES = 4L << 20;

    /** Small beside the tenth that the pool may add to a peak, and larger than the jitter of a steady loop. */
    private static final long SLACK_SHARE = 64;

    private final Totals totals;

    /** The most that has been claimed just after a claim, and just after a release. */
    private volatile long grownBytes;

    private volatile long settledBytes;

    /** As {@link #grownBytes}, but never lowered. */
    private volatile long recordBytes;

    Heights(Totals totals) {
        this.totals = totals;
    }

    /** The idle bytes that are worth moving or returning. */
    long spareBytes() {
        long residentBytes = totals.heldBytes - totals.untouchedBytes;
        return totals.idleBytes - Math.max(LEAST_SLACK_BYTES, residentBytes / SLACK_SHARE);
    }

    /** Whether claiming that much more passes the peak by a good part of it. Doubling a vector does by half. */
    boolean climbs(long bytes) {
        return passes(grownBytes, bytes);
    }

    /** The same for the highest peak since the pool opened. */
    boolean setsRecord(long bytes) {
        return passes(recordBytes, bytes);
    }

    /** What to return before taking that many bytes of new pages. */
    long surplusBeforeGrowth(boolean climbing, long costBytes) {
        if (climbing) {
            return Math.min(costBytes, spareBytes());
        }
        long peakBytes = Math.max(grownBytes, totals.claimedBytes);
        // Where pages cannot be moved, a steady loop needs room for the gaps between its buffers.
        return totals.heldBytes + costBytes - Math.max(peakBytes + peakBytes / 2, LEAST_SLACK_BYTES);
    }

    void grew() {
        if (totals.claimedBytes > grownBytes) {
            grownBytes = totals.claimedBytes;
            recordBytes = Math.max(recordBytes, grownBytes);
        }
    }

    /** Whether more than ever stays claimed once the span is gone, and some of it may have yet to be touched. */
    boolean outgrows(Span span) {
        return totals.untouchedBytes > 0
                && span.bytes > LEAST_SLACK_BYTES / 2
                && totals.claimedBytes - span.bytes > settledBytes + settledBytes / SLACK_SHARE;
    }

    /** What to return once such a span is released: as much as live buffers can add without asking the pool. */
    long surplusOnceOutgrown() {
        settledBytes = totals.claimedBytes;
        return Math.min(totals.untouchedBytes, spareBytes());
    }

    /** Memory has gone back because it was not needed, so the program is no longer as tall. */
    void lower(long bytes) {
        grownBytes = Math.max(0, grownBytes - bytes);
        settledBytes = Math.max(0, settledBytes - bytes);
    }

    private boolean passes(long peakBytes, long bytes) {
        return totals.claimedBytes + bytes - peakBytes >= bytes / 4;
    }
}
