package dev.quiver.pools.internal.heap;

import static dev.quiver.pools.internal.heap.base.Invariants.check;

import dev.quiver.internal.os.SystemCallException;
import dev.quiver.internal.pool.Cap;
import dev.quiver.pools.internal.heap.base.SizeClasses;
import dev.quiver.pools.internal.heap.base.SpinLock;
import dev.quiver.pools.internal.heap.base.StackProbe;
import dev.quiver.pools.internal.heap.base.Stagger;
import dev.quiver.pools.internal.heap.cache.StripedCache;
import dev.quiver.pools.internal.heap.range.Pressure;
import dev.quiver.pools.internal.heap.range.RangeTier;
import dev.quiver.pools.internal.heap.range.Span;
import dev.quiver.pools.internal.heap.range.Zone;
import dev.quiver.pools.internal.heap.slab.Chunk;
import dev.quiver.pools.internal.heap.slab.SlabTier;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The cache and the slabs in front of the ranges. A pool has one for buffers that are written whole, and one for sparse ones. */
final class ChunkSource extends Chunk.Owner implements StripedCache.Tiers {
    /** A pool that has served fewer buffers than this is not worth the heap that its cache takes. */
    private static final long MISSES_BEFORE_CACHING = 16;

    final StripedCache cache = new StripedCache(this);

    private final CoalescingPool pool;
    private final RangeTier ranges;
    private final Cap cap;
    private final boolean sparse;
    private final SlabTier[] slabs = new SlabTier[SizeClasses.COUNT];

    /** Of the whole-span chunks that are live, or in a stripe. */
    private final AtomicLong spanBytesOut = new AtomicLong();

    private final AtomicLong spansOut = new AtomicLong();
    private final AtomicLong misses = new AtomicLong();

    /** Keeps the idle thread from emptying the stripes between the two sums that give the live bytes. */
    private final SpinLock draining = new SpinLock();

    ChunkSource(CoalescingPool pool, RangeTier ranges, Cap cap, boolean sparse) {
        this.pool = pool;
        this.ranges = ranges;
        this.cap = cap;
        this.sparse = sparse;
        Arrays.setAll(slabs, sizeClass -> new SlabTier(this, sizeClass, ranges));
    }

    @Nullable
    Chunk takeCached(long bytes) {
        return bytes >= 0 && bytes <= SizeClasses.LARGEST_BYTES
                ? cache.take(SizeClasses.of((int) bytes), 0)
                : cache.take(Chunk.SPAN_BIN, SizeClasses.spanBytes(bytes));
    }

    /** Null if it would pass the limit. */
    @Nullable
    Chunk carve(long bytes, Pressure pressure) throws SystemCallException {
        if (misses.get() >= MISSES_BEFORE_CACHING && !cache.isOpen()) {
            cache.open();
        }
        Chunk chunk = bytes > SizeClasses.LARGEST_BYTES
                ? carveSpan(SizeClasses.spanBytes(bytes), pressure)
                : carveSlot(SizeClasses.of((int) bytes), pressure);
        if (chunk != null) {
            misses.incrementAndGet();
        }
        return chunk;
    }

    @Override
    protected void release(Chunk chunk) {
        if (!cache.put(chunk)) {
            StackProbe.ensure();
            giveBack(chunk);
            pool.released();
        }
    }

    @Override
    public boolean isClosed() {
        return cache.isClosed();
    }

    @Override
    public void giveBack(Chunk chunk) {
        if (chunk.bin == Chunk.SPAN_BIN) {
            ranges.release(chunk.span);
            spanBytesOut.addAndGet(-chunk.bytes);
            spansOut.decrementAndGet();
        } else {
            slabs[chunk.bin].giveBack(chunk);
        }
    }

    @Override
    public void giveBack(Chunk[] batch) {
        slabs[batch[0].bin].giveBack(batch);
    }

    void adoptOrphans() {
        for (Chunk chunk = pollOrphan(); chunk != null; chunk = pollOrphan()) {
            giveBack(chunk);
        }
    }

    /** @param all whether to empty every bin of every stripe, and not only those of spans in the stripes that are not in use */
    void drain(boolean all) {
        if (!cache.isOpen() && !cache.isClosed()) {
            return;
        }
        if (all) {
            draining.lock();
            try {
                cache.drainAll();
            } finally {
                draining.unlock();
            }
        } else {
            cache.drainSpans();
        }
        for (SlabTier tier : slabs) {
            tier.drain();
        }
    }

    void shrinkSlabs() {
        for (SlabTier tier : slabs) {
            tier.shrink();
        }
    }

    long allocations() {
        return cache.hits() + misses.get();
    }

    /** What is out of the tiers and in no stripe. */
    long live(boolean inBytes) {
        draining.lock();
        try {
            long live = (inBytes ? spanBytesOut : spansOut).get() - cache.cached(inBytes);
            for (int sizeClass = 0; sizeClass < slabs.length; sizeClass++) {
                live += slabs[sizeClass].chunksOut() * (inBytes ? SizeClasses.bytes(sizeClass) : 1);
            }
            return live;
        } finally {
            draining.unlock();
        }
    }

    void checkInvariants() {
        check(!draining.isTaken(), "no lock is left held");
        cache.checkInvariants();
        Arrays.stream(slabs).forEach(SlabTier::checkInvariants);
    }

    private @Nullable Chunk carveSpan(long chunkBytes, Pressure pressure) throws SystemCallException {
        cache.drainOwnSpan();
        boolean staggered = staggers(chunkBytes);
        Span span = span(chunkBytes, staggered, pressure);
        if (span == null) {
            return null;
        }
        try {
            long address = span.address() + (staggered ? Stagger.firstOffset(span.address(), 1) : 0);
            Chunk chunk = new Chunk(this, span, address, chunkBytes);
            spanBytesOut.addAndGet(chunkBytes);
            spansOut.incrementAndGet();
            return chunk;
        } catch (VirtualMachineError e) {
            ranges.release(span);
            throw e;
        }
    }

    private @Nullable Chunk carveSlot(int sizeClass, Pressure pressure) throws SystemCallException {
        int count = pressure == Pressure.NONE ? cache.refillCount(sizeClass) : 1;
        Chunk[] chunks = slabs[sizeClass].take(count);
        if (chunks == null) {
            chunks = carveSlab(sizeClass, count, pressure);
        }
        return chunks == null ? null : cache.refill(chunks);
    }

    /** Of the threads that find no slot free, one adds a full slab. The others neither wait nor add one each. */
    private Chunk @Nullable [] carveSlab(int sizeClass, int count, Pressure pressure) throws SystemCallException {
        SlabTier tier = slabs[sizeClass];
        boolean staggered = staggers(SizeClasses.bytes(sizeClass));
        boolean least = tier.adders.getAndIncrement() > 0 || pressure != Pressure.NONE;
        Span span = null;
        try {
            span = span(tier.spanBytes(least), staggered, pressure);
            return span == null ? null : tier.takeFromNew(span, staggered, count);
        } catch (VirtualMachineError e) {
            if (span != null) {
                ranges.release(span);
            }
            throw e;
        } finally {
            tier.adders.decrementAndGet();
        }
    }

    private boolean staggers(long chunkBytes) {
        return Stagger.helps(chunkBytes) && cap.allowsPadding(chunkBytes);
    }

    private @Nullable Span span(long usableBytes, boolean staggered, Pressure pressure) throws SystemCallException {
        long bytes = usableBytes + (staggered ? Stagger.PADDING_BYTES : 0);
        Zone zone = sparse ? Zone.SPARSE : Zone.of(bytes);
        Span span = ranges.reuse(bytes, zone);
        if (span == null) {
            pool.drain(false);
            span = ranges.place(bytes, zone, pressure);
        }
        return span;
    }
}
