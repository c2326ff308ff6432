package dev.quiver.pools.internal.heap;

/** When a span is to lie in a {@linkplain ExtentSource#sparse sparse} extent. */
enum Sparse {
    NEVER,

    /** If the usual extents have no resident room for it. */
    BEFORE_GROWING,

    ALWAYS
}
