package dev.quiver.pools.internal.heap;

import static dev.quiver.pools.internal.heap.Invariants.check;
import static java.util.Objects.requireNonNull;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The slabs of one size class that are partly in use. A full slab is known only to its chunks, and an empty one goes
 * straight back to the range tier, so no operation depends on how many buffers are live. Not thread-safe.
 */
final class SlabList {
    private final StripedCache cache;
    private final int sizeClass;
    private final int slotBytes;
    private @Nullable Slab head;

    SlabList(StripedCache cache, int sizeClass) {
        this.cache = cache;
        this.sizeClass = sizeClass;
        slotBytes = SizeClasses.bytes(sizeClass);
    }

    /** Up to {@code most} chunks from one slab, highest address first; none where no slab has room. */
    Chunk[] take(int most) {
        Slab slab = head;
        if (slab == null) {
            return new Chunk[0];
        }
        Chunk[] chunks = new Chunk[Math.min(most, Long.bitCount(slab.freeSlots))];
        for (int i = chunks.length - 1; i >= 0; i--) {
            long address = slab.address(Long.numberOfTrailingZeros(slab.freeSlots));
            chunks[i] = new Chunk(cache, slab.span, slab, sizeClass, address, slotBytes);
            slab.freeSlots &= slab.freeSlots - 1;
        }
        if (slab.freeSlots == 0) {
            unlink(slab);
        }
        return chunks;
    }

    void add(Span span, boolean staggered) {
        link(new Slab(span, slotBytes, staggered));
    }

    void giveBack(Chunk[] chunks, Consumer<Span> emptied) {
        for (Chunk chunk : chunks) {
            Slab slab = requireNonNull(chunk.slab);
            long slot = 1L << slab.slot(chunk.address());
            check((slab.freeSlots & slot) == 0, "a block is released once");
            if (slab.freeSlots == 0) {
                link(slab);
            }
            slab.freeSlots |= slot;
            if (slab.freeSlots == slab.allSlots) {
                unlink(slab);
                emptied.accept(slab.span);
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
