package dev.quiver.pools.internal.heap;

import java.util.ArrayDeque;
import java.util.function.Consumer;

/**
 * One size class behind the stripes. Batches that a stripe evicts wait here, whole, for a stripe that has run empty, so
 * a thread that frees what another allocates moves a batch with one lock and no slab arithmetic.
 */
final class SlabTier {
    /** At most 8 MiB of the largest class, and enough for the buffers in flight between two threads. */
    private static final int MOST_BATCHES = 32;

    /** Held while a slab is added, so that a crowd of threads that all find none free does not add one each. */
    final Object adding = new Object();

    private final ArrayDeque<Chunk[]> batches = new ArrayDeque<>();
    private final StripedCache cache;
    private final SlabList slabs;
    private final Consumer<Span> emptied;
    private final int slotBytes;

    /** Chunks that are live, or in a stripe. */
    private long chunksOut;

    /** @param emptied takes back the span of an empty slab; called under this tier's lock */
    SlabTier(StripedCache cache, int sizeClass, Consumer<Span> emptied) {
        this.cache = cache;
        slabs = new SlabList(cache, sizeClass);
        slotBytes = SizeClasses.bytes(sizeClass);
        this.emptied = emptied;
    }

    /** A waiting batch, or up to {@code most} chunks from a slab; none where a new slab is needed. */
    synchronized Chunk[] take(int most) {
        return out(batches.isEmpty() ? slabs.take(most) : batches.pop());
    }

    synchronized Chunk[] takeFromNew(Span span, boolean staggered, int most) {
        slabs.add(span, staggered);
        return out(slabs.take(most));
    }

    synchronized void giveBack(Chunk[] chunks) {
        chunksOut -= chunks.length;
        // Read under this lock: closing sets it before it drains this tier, so no batch is left behind.
        if (!cache.isClosed() && batches.size() < MOST_BATCHES) {
            batches.push(chunks);
        } else {
            slabs.giveBack(chunks, emptied);
        }
    }

    synchronized void drain() {
        while (!batches.isEmpty()) {
            slabs.giveBack(batches.pop(), emptied);
        }
    }

    synchronized long bytesOut() {
        return chunksOut * slotBytes;
    }

    synchronized void checkInvariants() {
        slabs.checkInvariants();
    }

    private Chunk[] out(Chunk[] chunks) {
        chunksOut += chunks.length;
        return chunks;
    }
}
