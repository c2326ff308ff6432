package dev.quiver.pools.internal.heap.base;

/**
 * Starts equal buffers in different cache lines. Arrow rounds to powers of two, and in huge pages such buffers would all
 * fall in the same sets of every cache: a program that fills many columns row by row would evict each line before it
 * had finished writing it. The price is one base page for each slab, span or growth range.
 *
 * <p>So it is off under a limit that is a size, where buffers that add up to it must fit, and past an eighth of a shared limit.
 */
public final class Stagger {
    public static final int LINE_BYTES = 64;
    public static final int PADDING_BYTES = SizeClasses.SPAN_UNIT_BYTES;
    public static final int LINES = PADDING_BYTES / LINE_BYTES;

    /** Arrow rounds no size from here on, so larger buffers are seldom equal. */
    private static final long UNROUNDED_BYTES = 16 << 20;

    private Stagger() {}

    public static boolean helps(long bytes) {
        return bytes >= PADDING_BYTES && bytes < UNROUNDED_BYTES && Long.bitCount(bytes) == 1;
    }

    /** Where the first of that many slots starts in a padded span at that address. The padding makes neighbours differ. */
    public static int firstOffset(long address, int slots) {
        return (int) (address / PADDING_BYTES % (LINES / slots)) * slots * LINE_BYTES;
    }
}
