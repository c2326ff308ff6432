package dev.quiver.pools.internal.heap.range;

/** The kinds of span that have extents of their own, where those take only addresses. */
public enum Zone {
    /** In huge pages. */
    LARGE,

    /** Apart from the large ones, so that a survivor pins no large hole. Its first page is small, and all that a small program takes. */
    SMALL,

    /** In small pages, where it costs what is written. */
    SPARSE;

    /** From here on a buffer is half of a huge page, and so pins little besides itself. */
    private static final long LEAST_LARGE_BYTES = ExtentSource.USUAL_UNIT_BYTES / 2;

    /** Of a span that is written whole. */
    public static Zone of(long bytes) {
        return bytes < LEAST_LARGE_BYTES ? SMALL : LARGE;
    }
}
