package dev.quiver.pools.internal.heap;

/** The sums over all regions. They change under {@link RegionTable}'s lock, and any thread may read them. */
final class Totals {
    /** In spans that are out. */
    volatile long claimedBytes;

    /** In pages that count against the limit, touched or not. */
    volatile long heldBytes;

    volatile long peakHeldBytes;

    /** In held pages that no span uses. */
    volatile long idleBytes;

    /** In held pages that are not known to have been touched. */
    volatile long untouchedBytes;
}
