package dev.quiver.pools.internal.heap;

import static dev.quiver.pools.internal.heap.Invariants.check;

import dev.quiver.pools.internal.Machine;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Notices when many vectors double side by side. Up to half of each such buffer is never written, and where that half is
 * a few huge pages or less, they bring most of it in. One vector wastes little that way, but a wide table does.
 *
 * <p>A doubling shows as a new buffer, and then the release of one half its size. Threads that double at once can be
 * taken for each other, which only misplaces a buffer.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // Only the lock's holder writes them.
final class Crowd {
    /** Fewer waste under 16 MiB in all. The buffers of a five-column table can make six, and would grow more slowly. */
    private static final int LEAST_MEMBERS = 8;

    /** One doubling can be chance: a decompressor also frees a smaller buffer after taking a larger one. */
    private static final int LEAST_DOUBLINGS = 2;

    /** Two doublings past the smallest buffer that is a span. */
    private static final long LEAST_BYTES = 512L << 10;

    /** Past this, the rest of a huge page is at most an eighth of what is written. */
    private static final long MOST_BYTES = 16L << 20;

    /** Fixed-width vectors zero their new half at once, and so gain nothing. One in eight is still tried. */
    private static final int SKIPS_AFTER_A_FULL_ONE = 7;

    private final Machine machine;
    private final SpinLock lock = new SpinLock();
    private final Size[] sizes = new Size[order(MOST_BYTES) + 2];

    /** The largest size that a crowd has reached. */
    private volatile int topOrder;

    private static final class Size {
        /** The last buffer handed out, until a release shows that it replaced another. */
        @Nullable
        Span newest;

        volatile int members;

        /** This and {@link #skips} need no lock: any value is a valid guess. */
        @Nullable
        Span lastSparse;

        int skips;
    }

    Crowd(Machine machine) {
        this.machine = machine;
        Arrays.setAll(sizes, order -> new Size());
    }

    /** Whether a new buffer of this size is likely to be one more of a crowd. */
    boolean expects(long bytes) {
        return bytes >= LEAST_BYTES
                && follows(bytes)
                && sizes[order(bytes)].members + sizes[order(bytes) - 1].members >= LEAST_MEMBERS;
    }

    /** Whether such a buffer is likely to stay partly unwritten, going by the last. Ask once for each. */
    boolean leavesTails(long bytes) {
        Size size = sizes[order(bytes)];
        Span last = size.lastSparse;
        size.lastSparse = null;
        int skips = last != null && isFull(last) ? SKIPS_AFTER_A_FULL_ONE : size.skips;
        size.skips = Math.max(0, skips - 1);
        return skips == 0;
    }

    /** Whether no crowd has grown past this size. */
    boolean endsAt(long bytes) {
        return order(bytes) == topOrder;
    }

    /** Makes no object. */
    void handedOut(Span span, long bytes) {
        if (follows(bytes)) {
            Size size = sizes[order(bytes)];
            lock.lock();
            span.doublings = 0;
            size.newest = span;
            size.lastSparse = span.isSparse() ? span : size.lastSparse;
            lock.unlock();
        }
    }

    /** Makes no object. */
    void released(Span span) {
        if (span.doublings == Span.NOT_FOLLOWED) {
            return;
        }
        Size size = sizes[order(span.bytes)];
        Size doubled = sizes[order(span.bytes) + 1];
        lock.lock();
        size.members -= span.doublings >= LEAST_DOUBLINGS ? 1 : 0;
        size.newest = size.newest == span ? null : size.newest;
        Span successor = doubled.newest;
        if (successor != null) {
            successor.doublings = span.doublings + 1;
            doubled.members += successor.doublings >= LEAST_DOUBLINGS ? 1 : 0;
            doubled.newest = null;
            topOrder = Math.max(topOrder, doubled.members >= LEAST_MEMBERS ? order(successor.bytes) : 0);
        }
        lock.unlock();
    }

    /** Valid while no other thread is in the pool. */
    void checkInvariants(long claimedBytes) {
        check(!lock.isTaken(), "no lock is left held");
        long memberBytes = 0;
        for (int order = 0; order < sizes.length; order++) {
            check(sizes[order].members >= 0, "a member leaves once");
            memberBytes += (long) sizes[order].members << order;
        }
        check(memberBytes <= claimedBytes, "members are live");
    }

    private boolean isFull(Span span) {
        long pageBytes = span.region.pageBytes;
        long lastOwnOffset = (span.end() / pageBytes - 1) * pageBytes;
        return machine.residentBytes(span.region.extent.address() + lastOwnOffset, pageBytes) > 0;
    }

    private static boolean follows(long bytes) {
        return bytes <= MOST_BYTES && Long.bitCount(bytes) == 1;
    }

    /** The same for a buffer and for its span, padding included. */
    private static int order(long bytes) {
        return Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes);
    }
}
