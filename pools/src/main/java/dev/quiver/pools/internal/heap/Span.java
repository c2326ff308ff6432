package dev.quiver.pools.internal.heap;

import dev.quiver.pools.internal.Grants.Grant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Bytes of a region that have been taken out of the free ranges. Only its owner uses the fields that change. */
final class Span {
    static final int NOT_FOLLOWED = -1;

    final Region region;
    final long offset;
    final long bytes;

    /** Made with the span, so that giving it back needs no heap. */
    final FreeRanges.Node node;

    /** The pages that had not been touched when it was handed out, until its first release. */
    @Nullable
    List<Run> untouched;

    /** Counts those pages as in flight. */
    @Nullable
    Grant grant;

    /** Whether a failed move has left a hole in it, so that it must never be free again. */
    boolean lost;

    /** How often its vector was seen to double on the way to it. {@link Crowd}'s lock guards this one. */
    int doublings = NOT_FOLLOWED;

    Span(Region region, long offset, long bytes) {
        this.region = region;
        this.offset = offset;
        this.bytes = bytes;
        node = new FreeRanges.Node(region, offset, bytes);
    }

    long address() {
        return region.extent.address() + offset;
    }

    long end() {
        return offset + bytes;
    }

    boolean isSparse() {
        return region.extent.isSparse();
    }

    void endGrant() {
        if (grant != null) {
            grant.end();
            grant = null;
        }
    }
}
