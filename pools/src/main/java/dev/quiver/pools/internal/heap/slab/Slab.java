package dev.quiver.pools.internal.heap.slab;

import dev.quiver.pools.internal.heap.base.SizeClasses;
import dev.quiver.pools.internal.heap.base.Stagger;
import dev.quiver.pools.internal.heap.range.RangeTier;
import dev.quiver.pools.internal.heap.range.Span;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A span cut into at most 64 equal slots. Its {@link SlabTier}'s lock guards it. */
final class Slab {
    private static final int MOST_SLOTS = Long.SIZE;

    /** What one survivor can keep from other sizes, until the pool is at its limit. */
    private static final int MOST_BYTES = 128 << 10;

    final Span span;
    final long allSlots;
    long freeSlots;

    /** What is left of the span once it has been {@linkplain #shrink shrunk}. No slot is handed out after that. */
    Span @Nullable [] parts;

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
        firstAddress = span.address() + (staggered ? Stagger.firstOffset(span.address(), slots) : 0);
        strideBytes = slotBytes + (staggered ? Stagger.LINE_BYTES : 0);
    }

    static long spanBytes(int sizeClass, boolean tight) {
        return SizeClasses.spanBytes((long) SizeClasses.bytes(sizeClass)
                * (tight ? 1 : Math.min(MOST_SLOTS, MOST_BYTES / SizeClasses.bytes(sizeClass))));
    }

    long address(int slot) {
        return firstAddress + (long) slot * strideBytes;
    }

    int slot(long address) {
        return (int) (address - firstAddress) / strideBytes;
    }

    /** Gives back the pages that no slot in use lies in, and says whether there were any. */
    boolean shrink(RangeTier ranges) {
        List<Span> kept = new ArrayList<>();
        List<Span> free = new ArrayList<>();
        long keptEnd = 0;
        for (long used = allSlots & ~freeSlots; ; used &= used - 1) {
            long offset = used == 0 ? span.bytes : address(Long.numberOfTrailingZeros(used)) - span.address();
            long start = Math.max(keptEnd, offset / SizeClasses.SPAN_UNIT_BYTES * SizeClasses.SPAN_UNIT_BYTES);
            if (start > keptEnd) {
                free.add(span.part(keptEnd, start - keptEnd));
            }
            if (used == 0) {
                break;
            }
            keptEnd = Math.min(span.bytes, SizeClasses.spanBytes(offset + strideBytes));
            if (keptEnd > start) {
                kept.add(span.part(start, keptEnd - start));
            }
        }
        Span[] freeParts = free.toArray(new Span[0]);
        parts = freeParts.length == 0 ? null : kept.toArray(new Span[0]);
        for (Span part : freeParts) {
            ranges.release(part);
        }
        return parts != null;
    }

    void release(RangeTier ranges) {
        if (parts == null) {
            ranges.release(span);
            return;
        }
        for (Span part : parts) {
            ranges.release(part);
        }
    }
}
