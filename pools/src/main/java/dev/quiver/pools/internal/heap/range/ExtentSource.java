package dev.quiver.pools.internal.heap.range;

import dev.quiver.internal.os.SystemCallException;

/** Where a pool gets its memory. */
public interface ExtentSource {
    /** The huge page of most machines, and the step in which a pool grows where it uses none. */
    long USUAL_UNIT_BYTES = 2L << 20;

    /** A multiple of the base page on every Linux that Java runs on. */
    long SMALL_UNIT_BYTES = 64L << 10;

    /** Whether a pool can grow in such steps and use nearly all of its limit. */
    static boolean divides(long unitBytes, long limitBytes) {
        return limitBytes / 16 >= unitBytes || limitBytes % unitBytes == 0;
    }

    /** The unit in which a pool with this limit grows, unless huge pages set it. */
    static long unitBytes(long limitBytes) {
        return divides(USUAL_UNIT_BYTES, limitBytes) ? USUAL_UNIT_BYTES : SMALL_UNIT_BYTES;
    }

    /** The unit in which this source's pool grows. */
    long unitBytes();

    /**
     * How many bytes are held once a new extent serves this request.
     *
     * @param tight whether memory is so short that nothing is to be taken for later requests
     */
    long costBytes(long bytes, boolean tight);

    /** A new extent whose first pages, {@code costBytes} in all, have room for a request of those bytes. */
    Extent open(long bytes, long costBytes, Zone zone) throws SystemCallException;

    /** Whether {@link #open} takes addresses and no memory. */
    default boolean opensEmpty() {
        return false;
    }

    /** Whether its extents still {@linkplain Extent#moves move} pages. */
    default boolean moves() {
        return false;
    }

    /** Whether its unit is a transparent huge page. */
    default boolean hasHugePages() {
        return false;
    }

    /** The room under a cap outside the pool that an extent of this cost would count against. */
    default long roomBytes(long costBytes) {
        return Long.MAX_VALUE;
    }

    /** Memory that the system keeps for this source alone, and so does not list as available. */
    default long setAsideBytes() {
        return 0;
    }

    /** In its open extents that are direct {@code ByteBuffer}s. */
    default long directBytes() {
        return 0;
    }

    /** The reserve is taken in pieces of at most this size. */
    default long reservePieceBytes() {
        return Long.MAX_VALUE;
    }
}
