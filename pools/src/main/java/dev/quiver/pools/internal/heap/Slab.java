package dev.quiver.pools.internal.heap;

import org.jspecify.annotations.Nullable;

/** A span cut into at most 64 equal slots. Its {@link SlabTier}'s lock guards it. */
final class Slab {
    private static final int MOST_SLOTS = Long.SIZE;

    final Span span;
    final long allSlots;
    long freeSlots;

    @Nullable
    Slab previous;

    @Nullable
    Slab next;

    private final long firstAddress;
    private final int strideBytes;

    /** @param staggered whether the span is {@link Stagger#PADDING_BYTES} longer than {@link #spanBytes} */
    Slab(Span span, int slotBytes, boolean staggered) {
        this.span = span;
        int slots = (int) Math.min(MOST_SLOTS, (span.bytes - (staggered ? Stagger.PADDING_BYTES : 0)) / slotBytes);
        allSlots = -1L >>> (MOST_SLOTS - slots);
        freeSlots = allSlots;
        firstAddress = span.address() + (staggered ? Stagger.firstOffset(span, slots) : 0);
        strideBytes = slotBytes + (staggered ? Stagger.LINE_BYTES : 0);
    }

    /** The span for a new slab; when memory is tight, for as few slots as can be. */
    static long spanBytes(int sizeClass, boolean tight) {
        return SizeClasses.spanBytes(
                (long) SizeClasses.bytes(sizeClass) * (tight ? 1 : SizeClasses.batch(sizeClass, MOST_SLOTS)));
    }

    long address(int slot) {
        return firstAddress + (long) slot * strideBytes;
    }

    int slot(long address) {
        return (int) (address - firstAddress) / strideBytes;
    }
}
