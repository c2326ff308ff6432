package dev.quiver.pools.internal.heap.slab;

import static dev.quiver.pools.internal.heap.base.Invariants.check;
import static java.util.Objects.requireNonNull;

import dev.quiver.pools.internal.heap.base.SizeClasses;
import dev.quiver.pools.internal.heap.range.RangeTier;
import org.jspecify.annotations.Nullable;

/**
 * The slabs of one size class that are partly in use. A full slab is known only to its chunks, and an empty one goes
 * straight back to the range tier, so no operation depends on how many buffers are live. Not thread-safe.
 */
final class SlabList {
    private final Chunk.Owner owner;
    private final RangeTier ranges;
    private final int sizeClass;
    private final int slotBytes;
    private @Nullable Slab head;

    SlabList(Chunk.Owner owner, int sizeClass, RangeTier ranges) {
        this.owner = owner;
        this.ranges = ranges;
        this.sizeClass = sizeClass;
        slotBytes = SizeClasses.bytes(sizeClass);
    }

    /** Up to {@code most} chunks from one slab, highest address first; null where no slab has room. */
    Chunk @Nullable [] take(int most) {
        Slab slab = head;
        if (slab == null) {
            return null;
        }
        Chunk[] chunks = cut(slab, most);
        if (slab.freeSlots == 0) {
            unlink(slab);
        }
        return chunks;
    }

    Chunk[] takeFromNew(Slab slab, int most) {
        Chunk[] chunks = cut(slab, most);
        if (slab.freeSlots != 0) {
            link(slab);
        }
        return chunks;
    }

    void giveBack(Chunk[] chunks) {
        for (Chunk chunk : chunks) {
            giveBack(chunk);
        }
    }

    void giveBack(Chunk chunk) {
        Slab slab = requireNonNull(chunk.slab);
        long slot = 1L << slab.slot(chunk.address());
        check((slab.freeSlots & slot) == 0, "a block is released once");
        if (slab.freeSlots == 0) {
            link(slab);
        }
        slab.freeSlots |= slot;
        if (slab.freeSlots == slab.allSlots) {
            if (slab.parts == null) {
                unlink(slab);
            }
            slab.release(ranges);
        }
    }

    /** Gives back the free pages of every slab, for other sizes to use. */
    void shrink() {
        for (Slab slab = head, next; slab != null; slab = next) {
            next = slab.next;
            if (slab.shrink(ranges)) {
                unlink(slab);
            }
        }
    }

    void checkInvariants() {
        Slab previous = null;
        for (Slab slab = head; slab != null; previous = slab, slab = slab.next) {
            check(slab.previous == previous, "slabs are linked both ways");
            check(slab.freeSlots != 0 && slab.freeSlots != slab.allSlots, "a listed slab is partly in use");
        }
    }

    /** The slab changes only once all the chunks have been made. */
    private Chunk[] cut(Slab slab, int most) {
        long freeSlots = slab.freeSlots;
        Chunk[] chunks = new Chunk[Math.min(most, Long.bitCount(freeSlots))];
        for (int i = chunks.length - 1; i >= 0; i--) {
            long address = slab.address(Long.numberOfTrailingZeros(freeSlots));
            chunks[i] = new Chunk(owner, slab.span, slab, sizeClass, address, slotBytes);
            freeSlots &= freeSlots - 1;
        }
        slab.freeSlots = freeSlots;
        return chunks;
    }

    private void link(Slab slab) {
        slab.previous = null;
        slab.next = head;
        if (head != null) {
            head.previous = slab;
        }
        head = slab;
    }

    private void unlink(Slab slab) {
        if (slab.previous == null) {
            head = slab.next;
        } else {
            slab.previous.next = slab.next;
        }
        if (slab.next != null) {
            slab.next.previous = slab.previous;
        }
        slab.previous = null;
        slab.next = null;
    }
}
