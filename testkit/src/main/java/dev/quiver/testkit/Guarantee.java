package dev.quiver.testkit;

/** What an allocator promises beyond giving out sound memory. A check is skipped where its promise is not made. */
public enum Guarantee {
    /** Every buffer starts at a multiple of 64. */
    ALIGNED,
    /** It counts allocations, and live, held and peak bytes. */
    STATISTICS,
    /** {@code quiver.limit} caps live bytes, and passing it is Arrow's {@code OutOfMemoryException}. */
    LIMIT,
    /** The limit caps idle bytes too, and they go back to the system on {@code trim()}, on close and with time. */
    RETURNS_MEMORY,
    /** {@code quiver.fill} applies, as it does to every {@code PoolProvider}. */
    FILL
}
