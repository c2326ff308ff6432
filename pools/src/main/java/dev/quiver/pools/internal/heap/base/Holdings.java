package dev.quiver.pools.internal.heap.base;

import dev.quiver.internal.pool.Cap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * One pool's totals over all its tiers, and the rule for how much it may hold: no more than its recent peak of demand
 * and a little slack. <i>Held</i> bytes count against the limit, touched or not. They are <i>idle</i> in pages that no
 * buffer uses, and the others are the <i>demand</i>.
 */
public final class Holdings {
    /** A few huge pages, which rounding alone leaves idle. To act on less would only cause system calls. */
    private static final long LEAST_SLACK_BYTES = 8L << 20;

    /** Small beside the tenth that the pool may add to a peak, and larger than the jitter of a steady loop. */
    private static final long SLACK_SHARE = 32;

    /** A fraction of the shortest transit worth waiting for. */
    private static final long TRANSIT_POLL_NANOS = 100_000;

    public final Cap cap;

    private final AtomicLong idleBytes = new AtomicLong();
    private final AtomicLong peakBytes = new AtomicLong();
    private final AtomicLong growths = new AtomicLong();

    /** Memory that a system call is working on, and that may make room when it arrives. */
    private final AtomicLong transitsBegun = new AtomicLong();

    private final AtomicLong transitsEnded = new AtomicLong();

    /** The peaks of this period and the last. Threads that race here can only misjudge one purge. */
    private volatile long peakDemandBytes;

    private volatile long earlierDemandBytes;

    public Holdings(Cap cap) {
        this.cap = cap;
    }

    /** The waste that is not worth a system call, beside that much memory in use. */
    public static long slackBytes(long bytes) {
        return Math.max(LEAST_SLACK_BYTES, bytes / SLACK_SHARE);
    }

    public long heldBytes() {
        return cap.ownBytes();
    }

    public long idleBytes() {
        return idleBytes.get();
    }

    public long demandBytes() {
        return heldBytes() - idleBytes();
    }

    public long recentDemandBytes() {
        return Math.max(peakDemandBytes, earlierDemandBytes);
    }

    public long peakBytes() {
        return peakBytes.get();
    }

    /** How many buffers needed new pages. */
    public long growths() {
        return growths.get();
    }

    public void addIdle(long bytes) {
        if (bytes != 0) {
            idleBytes.addAndGet(bytes);
        }
    }

    /** Call it once a request has its memory, so that what a failed one took makes no peak. */
    public void served(boolean grew) {
        long demandBytes = demandBytes();
        if (demandBytes > peakDemandBytes) {
            peakDemandBytes = demandBytes;
        }
        if (grew) {
            growths.incrementAndGet();
        }
        long heldBytes = heldBytes();
        for (long peak = peakBytes(); heldBytes > peak; peak = peakBytes()) {
            peakBytes.compareAndSet(peak, heldBytes);
        }
    }

    public void startPeriod() {
        earlierDemandBytes = peakDemandBytes;
        peakDemandBytes = demandBytes();
    }

    /**
     * The idle bytes to move or return before taking that many new ones.
     *
     * @param movesPages where pages cannot be moved, a steady loop needs half as much again for the holes between its buffers
     */
    public long surplusBytes(long costBytes, boolean movesPages) {
        long recentBytes = recentDemandBytes();
        long mostBytes = Math.max(demandBytes() + costBytes, movesPages ? recentBytes : recentBytes + recentBytes / 2);
        return Math.max(heldBytes() + costBytes - mostBytes - slackBytes(mostBytes), costBytes - cap.roomBytes());
    }

    public void beginTransit() {
        transitsBegun.incrementAndGet();
    }

    public void endTransit() {
        transitsEnded.incrementAndGet();
    }

    /** A mark for {@link #awaitTransit}. */
    public long transitsEnded() {
        return transitsEnded.get();
    }

    /** Waits until a transit has ended since the mark; false at once if there has been none. */
    public boolean awaitTransit(long mark) {
        while (transitsEnded.get() == mark) {
            if (transitsBegun.get() == mark) {
                return false;
            }
            LockSupport.parkNanos(TRANSIT_POLL_NANOS);
        }
        return true;
    }

    /** Given the sums over the tiers. */
    public void checkInvariants(long[] heldAndIdleBytes) {
        Invariants.check(heldAndIdleBytes[0] == heldBytes(), "the cap counts the held pages");
        Invariants.check(heldAndIdleBytes[1] == idleBytes(), "idle bytes add up");
        Invariants.check(transitsBegun.get() == transitsEnded(), "nothing is left in transit");
    }
}
