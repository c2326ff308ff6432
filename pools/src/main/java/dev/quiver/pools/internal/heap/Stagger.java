package dev.quiver.pools.internal.heap;

/**
 * Starts equal buffers in different cache lines. Arrow rounds to powers of two, and in huge pages such buffers would all
 * fall in the same sets of every cache: a program that fills many columns row by row would evict each line before it
 * had finished writing it. The price is one base page for each slab or span.
 */
final class Stagger {
    static final int LINE_BYTES = 64;
    static final int PADDING_BYTES = SizeClasses.SPAN_UNIT_BYTES;

    private static final int LINES = PADDING_BYTES / LINE_BYTES;

    /** Equal spans that lie end to end drift by their padding. Once they have drifted this far, each line has had one. */
    static final long CYCLE_BYTES = (long) LINES * PADDING_BYTES;

    /** Arrow rounds no size from here on, so larger buffers are seldom equal. */
    private static final long UNROUNDED_BYTES = 16 << 20;

    private Stagger() {}

    static boolean helps(long bytes) {
        return bytes >= PADDING_BYTES && bytes < UNROUNDED_BYTES && Long.bitCount(bytes) == 1;
    }

    /** Where the first of that many slots starts in a padded span. The padding makes neighbouring spans differ. */
    static int firstOffset(Span span, int slots) {
        return (int) (span.address() / PADDING_BYTES % (LINES / slots)) * slots * LINE_BYTES;
    }
}
