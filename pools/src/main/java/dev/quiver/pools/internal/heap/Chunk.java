package dev.quiver.pools.internal.heap;

import dev.quiver.spi.Block;
import org.jspecify.annotations.Nullable;

/** A block of a {@link CoalescingPool}: one slot of a slab, or a whole span. Immutable, so caches reuse the object. */
public final class Chunk implements Block {
    /** The bin of every chunk that is a whole span. The other bins are the size classes. */
    static final int SPAN_BIN = SizeClasses.COUNT;

    final Span span;
    final @Nullable Slab slab;
    final int bin;
    final long bytes;
    private final long address;
    private final StripedCache cache;

    Chunk(StripedCache cache, Span span, @Nullable Slab slab, int bin, long address, long bytes) {
        this.cache = cache;
        this.span = span;
        this.slab = slab;
        this.bin = bin;
        this.address = address;
        this.bytes = bytes;
    }

    @Override
    public long address() {
        return address;
    }

    @Override
    public void release() {
        cache.put(this);
    }

    public Extent extent() {
        return span.region().extent;
    }
}
