package dev.quiver.pools.internal.heap;

import dev.quiver.internal.os.SystemCallException;

/** Where a {@link CoalescingPool} gets its memory. */
public interface ExtentSource {
    long HUGE_PAGE_BYTES = 2L << 20;

    /** A multiple of the base page on every Linux, ARM's 64 KiB included. */
    long SMALL_UNIT_BYTES = 64L << 10;

    /** The unit in which a pool with this limit grows. Huge pages would leave much of a small, odd limit unusable. */
    static long unitBytes(long limitBytes) {
        return limitBytes < 16 * HUGE_PAGE_BYTES && limitBytes % HUGE_PAGE_BYTES != 0
                ? SMALL_UNIT_BYTES
                : HUGE_PAGE_BYTES;
    }

    /**
     * How many bytes are held once a new extent serves this request.
     *
     * @param tight whether memory is so short that nothing is to be taken for later requests
     */
    long costBytes(long bytes, boolean tight);

    /** A new extent whose first pages, {@code costBytes} in all, have room for the request. */
    Extent open(long costBytes) throws SystemCallException;

    /** Memory that the system keeps for this source alone, and so does not list as available. */
    default long setAsideBytes() {
        return 0;
    }

    /** The reserve is taken in pieces of at most this size. */
    default long reservePieceBytes() {
        return Long.MAX_VALUE;
    }
}
