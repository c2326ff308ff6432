package dev.quiver.bench.study.footprint;

/** What is kept alive and weighed. */
enum Shape {
    /** One {@code ArrowBuf}. */
    BUFFER,
    /** A loaded batch of ints with no nulls, stored with validity bitmaps, as Arrow Java writes it. */
    BITMAP_BATCH,
    /** The same batch stored without them, as pyarrow writes it. */
    BARE_BATCH
}
