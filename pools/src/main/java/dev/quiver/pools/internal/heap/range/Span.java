package dev.quiver.pools.internal.heap.range;

import dev.quiver.pools.internal.PendingGrowth.Grant;
import org.jspecify.annotations.Nullable;

/** Bytes of a region that have been taken out of the free ranges. Only its owner uses the fields that change. */
public final class Span {
    public final long bytes;

    final Region region;
    final long offset;

    /** Made with the span, so that giving it back needs no heap. */
    final FreeRanges.Node node;

    /** Counts its new pages as in flight. */
    @Nullable
    Grant grant;

    /** Whether a failed move has left a hole in it, so that it must never be free again. */
    boolean lost;

    Span(Region region, long offset, long bytes) {
        this.region = region;
        this.offset = offset;
        this.bytes = bytes;
        node = new FreeRanges.Node(region, offset, bytes);
    }

    public long address() {
        return region.extent.address() + offset;
    }

    public Extent extent() {
        return region.extent;
    }

    /** Parts that make up all of a span may be released one by one, in its place. */
    public Span part(long from, long partBytes) {
        return new Span(region, offset + from, partBytes);
    }

    long end() {
        return offset + bytes;
    }
}
