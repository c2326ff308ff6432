package dev.quiver.pools.internal.heap;

/** A run of bytes in a region. */
record Span(Region region, long offset, long bytes) {
    long address() {
        return region.extent.address() + offset;
    }
}
