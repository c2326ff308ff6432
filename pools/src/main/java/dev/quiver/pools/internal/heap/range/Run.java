package dev.quiver.pools.internal.heap.range;

/** Some bytes of a region, which need not belong to anyone. */
record Run(Region region, long offset, long bytes) {
    long end() {
        return offset + bytes;
    }

    /** The part between those offsets, which may have no bytes. */
    Run within(long from, long to) {
        long start = Math.max(offset, from);
        return new Run(region, start, Math.max(0, Math.min(end(), to) - start));
    }
}
