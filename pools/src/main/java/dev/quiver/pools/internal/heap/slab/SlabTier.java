package dev.quiver.pools.internal.heap.slab;

import static dev.quiver.pools.internal.heap.base.Invariants.check;

import dev.quiver.pools.internal.heap.base.SizeClasses;
import dev.quiver.pools.internal.heap.base.SpinLock;
import dev.quiver.pools.internal.heap.range.RangeTier;
import dev.quiver.pools.internal.heap.range.Span;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One size class behind the stripes. Batches that a stripe evicts wait here, whole, for a stripe that has run empty, so
 * a thread that frees what another allocates moves a batch with one lock and no slab arithmetic.
 */
public final class SlabTier {
    /** At most 8 MiB of the largest class, and enough for the buffers in flight between two threads. */
    private static final int MOST_BATCHES = 32;

    /** The threads that are finding a span for a new slab. */
    public final AtomicInteger adders = new AtomicInteger();

    private final SpinLock lock = new SpinLock();
    private final Chunk[][] batches = new Chunk[MOST_BATCHES][];
    private final Chunk.Owner owner;
    private final SlabList slabs;
    private final int slotBytes;
    private int batchCount;

    /** Chunks that are live, or in a stripe. */
    private long chunksOut;

    /** @param ranges takes back the span of an empty slab, under this tier's lock */
    public SlabTier(Chunk.Owner owner, int sizeClass, RangeTier ranges) {
        this.owner = owner;
        slabs = new SlabList(owner, sizeClass, ranges);
        slotBytes = SizeClasses.bytes(sizeClass);
    }

    /** The span for a new slab; when memory is tight, for as few slots as can be. */
    public long spanBytes(boolean tight) {
        return Slab.spanBytes(SizeClasses.of(slotBytes), tight);
    }

    /** A waiting batch, or up to {@code most} chunks from a slab; null where a new slab is needed. */
    public Chunk @Nullable [] take(int most) {
        lock.lock();
        try {
            Chunk[] chunks = batchCount == 0 ? slabs.take(most) : popBatch();
            chunksOut += chunks == null ? 0 : chunks.length;
            return chunks;
        } finally {
            lock.unlock();
        }
    }

    /** If this fails, the span is still the caller's. */
    public Chunk[] takeFromNew(Span span, boolean staggered, int most) {
        Slab slab = new Slab(span, slotBytes, staggered);
        lock.lock();
        try {
            Chunk[] chunks = slabs.takeFromNew(slab, most);
            chunksOut += chunks.length;
            return chunks;
        } finally {
            lock.unlock();
        }
    }

    public void giveBack(Chunk[] chunks) {
        lock.lock();
        try {
            chunksOut -= chunks.length;
            // Read under this lock: closing sets it before it drains this tier, so no batch is left behind.
            if (!owner.isClosed() && batchCount < MOST_BATCHES) {
                batches[batchCount++] = chunks;
            } else {
                slabs.giveBack(chunks);
            }
        } finally {
            lock.unlock();
        }
    }

    public void giveBack(Chunk chunk) {
        lock.lock();
        try {
            chunksOut--;
            slabs.giveBack(chunk);
        } finally {
            lock.unlock();
        }
    }

    public void drain() {
        lock.lock();
        try {
            while (batchCount > 0) {
                slabs.giveBack(popBatch());
            }
        } finally {
            lock.unlock();
        }
    }

    public void shrink() {
        lock.lock();
        try {
            slabs.shrink();
        } finally {
            lock.unlock();
        }
    }

    public long chunksOut() {
        lock.lock();
        long chunks = chunksOut;
        lock.unlock();
        return chunks;
    }

    public void checkInvariants() {
        check(!lock.isTaken() && adders.get() == 0, "no lock is left held");
        slabs.checkInvariants();
    }

    private Chunk[] popBatch() {
        Chunk[] chunks = batches[--batchCount];
        batches[batchCount] = null;
        return chunks;
    }
}
