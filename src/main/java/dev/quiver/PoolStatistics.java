package dev.quiver;

/**
 * A pool's figures. They are exact while no thread allocates or frees, and close otherwise.
 *
 * @param liveBytes bytes in buffers that are in use, after the pool's own rounding
 * @param heldBytes bytes taken from the system, live and idle; {@code quiver.limit} caps this
 * @param peakBytes the most that {@code heldBytes} has been
 * @param hugePageBytes held bytes that the kernel really backs with huge pages
 * @param allocations buffers handed out so far
 * @param reusedAllocations those of them that needed no new memory from the system
 * @param systemCalls calls made to get, advise, populate or return memory
 */
public record PoolStatistics(
        long liveBytes,
        long heldBytes,
        long peakBytes,
        long hugePageBytes,
        long allocations,
        long reusedAllocations,
        long systemCalls) {

    /** All zero, for a pool that keeps no figures. */
    public static final PoolStatistics NONE = new PoolStatistics(0, 0, 0, 0, 0, 0, 0);

    /** Bytes held and not in use. */
    public long idleBytes() {
        return heldBytes - liveBytes;
    }

    /** The share of allocations, from 0 to 1, that needed no new memory. */
    public double reuseRate() {
        return allocations == 0 ? 0 : (double) reusedAllocations / allocations;
    }
}
