package dev.quiver.pools.internal.heap;

import org.jspecify.annotations.Nullable;

/** A span cut into at most 64 equal slots. Its {@link SlabTier}'s lock guards it. */
final class Slab {
    static final int MOST_SLOTS = Long.SIZE;

    final Span span;
    final long allSlots;
    long freeSlots;

    @Nullable
    Slab previous;

    @Nullable
    Slab next;

    /** The span for a new slab; when memory is tight, for as few slots as can be. */
    static long spanBytes(int sizeClass, boolean tight) {
        return SizeClasses.spanBytes(
                (long) SizeClasses.bytes(sizeClass) * (tight ? 1 : SizeClasses.batch(sizeClass, MOST_SLOTS)));
    }

    Slab(Span span, int slotBytes) {
        this.span = span;
        allSlots = -1L >>> (MOST_SLOTS - Math.min(MOST_SLOTS, span.bytes() / slotBytes));
        freeSlots = allSlots;
    }
}
