package dev.quiver.pools.internal.heap;

import static dev.quiver.pools.internal.heap.Invariants.check;

import dev.quiver.PoolStatistics;
import dev.quiver.internal.os.SystemCallException;
import dev.quiver.pools.internal.Exhaustion;
import dev.quiver.pools.internal.Machine;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolSettings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The algorithm of Arena and Direct, in three tiers.
 *
 * <ol>
 *   <li>{@link StripedCache} keeps what was just freed. A hit costs one atomic instruction each way.
 *   <li>{@link SlabTier} cuts spans into slots for buffers up to 64 KiB.
 *   <li>{@link RangeTier} serves slabs and larger buffers from coalescing ranges, lowest address first, so memory that
 *       one size has freed serves any other.
 * </ol>
 *
 * <p>Invariants: live chunks never overlap; every page under a live or cached chunk is held; held bytes never pass the
 * limit; and only pages that nothing uses go back to the system, which is why closing is safe with buffers live.
 */
public final class CoalescingPool implements Pool {
    /** A quarter of {@code quiver.idle}, within these bounds, is how often the pool looks for idle memory. */
    private static final long LEAST_TICK_NANOS = 10_000_000L;

    private static final long MOST_TICK_NANOS = 1_000_000_000L;

    private final String name;
    private final Machine machine;
    private final long limitBytes;
    private final boolean pretouch;
    private final StripedCache cache = new StripedCache(this::giveBack);
    private final SlabTier[] slabs = new SlabTier[SizeClasses.COUNT];
    private final RangeTier ranges;
    private final Runnable stopTicking;

    /** Bytes of the whole-span chunks that are live, or in a stripe. */
    private final LongAdder spanBytesOut = new LongAdder();

    private final LongAdder cacheMisses = new LongAdder();

    public CoalescingPool(String name, PoolSettings settings, ExtentSource source, Machine machine, Ticker ticker) {
        this.name = name;
        this.machine = machine;
        limitBytes = settings.limitBytes();
        pretouch = settings.pretouch();
        ranges = new RangeTier(source, machine, ticker::nanos, limitBytes);
        Arrays.setAll(slabs, sizeClass -> new SlabTier(cache, sizeClass, this::release));
        reserve(settings.reserveBytes(), source.reservePieceBytes());
        long idleNanos = settings.idle().toNanos();
        stopTicking = ticker.repeat(
                () -> returnUnusedFor(idleNanos, ticker.nanos()),
                Math.max(LEAST_TICK_NANOS, Math.min(MOST_TICK_NANOS, idleNanos / 4)));
    }

    @Override
    public Chunk allocate(long bytes) {
        Chunk chunk = bytes >= 0 && bytes <= SizeClasses.LARGEST_BYTES
                ? cache.take(SizeClasses.of((int) bytes), 0)
                : cache.take(Chunk.SPAN_BIN, SizeClasses.spanBytes(bytes));
        return chunk != null ? chunk : allocateFromTiers(bytes);
    }

    @Override
    public PoolStatistics statistics() {
        long growths = ranges.growths();
        long heldBytes = ranges.heldBytes();
        long allocations = cache.hits() + cacheMisses.sum();
        return new PoolStatistics(
                Math.max(0, Math.min(heldBytes, liveBytes())),
                heldBytes,
                ranges.peakHeldBytes(),
                Math.min(heldBytes, ranges.hugePageBytes()),
                allocations,
                Math.max(0, allocations - growths),
                machine.calls());
    }

    @Override
    public void trim() {
        drainAll();
        ranges.returnIdle(cache.isClosed() ? Idle.ALL : Idle.ALL_BUT_RESERVE);
    }

    @Override
    public void close() {
        stopTicking.run();
        cache.close();
        trim();
    }

    /** Valid while no other thread is in the pool. */
    public void checkInvariants() {
        ranges.checkInvariants();
        Arrays.stream(slabs).forEach(SlabTier::checkInvariants);
        check(liveBytes() >= 0 && liveBytes() <= ranges.heldBytes(), "chunks lie in held memory");
    }

    private long liveBytes() {
        return spanBytesOut.sum()
                + Arrays.stream(slabs).mapToLong(SlabTier::bytesOut).sum()
                - cache.cachedBytes();
    }

    private Chunk allocateFromTiers(long bytes) {
        Exhaustion.checkRequest(name, bytes, cache.isClosed());
        Chunk chunk;
        try {
            chunk = carve(bytes, false);
        } catch (SystemCallException e) {
            // The system may have room once the idle memory is back.
            chunk = null;
        }
        if (chunk == null) {
            chunk = carveAfterTrim(bytes);
        }
        cacheMisses.increment();
        return chunk;
    }

    private Chunk carveAfterTrim(long bytes) {
        trim();
        try {
            Chunk chunk = carve(bytes, true);
            if (chunk == null) {
                throw Exhaustion.atLimit(name, bytes, ranges.heldBytes(), limitBytes);
            }
            return chunk;
        } catch (SystemCallException e) {
            throw Exhaustion.refused(name, bytes, ranges.heldBytes(), e);
        }
    }

    private @Nullable Chunk carve(long bytes, boolean tight) throws SystemCallException {
        if (bytes <= SizeClasses.LARGEST_BYTES) {
            return carveSlot(SizeClasses.of((int) bytes), tight);
        }
        cache.drainOwnSpan();
        long chunkBytes = SizeClasses.spanBytes(bytes);
        boolean staggered = staggers(chunkBytes);
        Span span = span(chunkBytes, staggered, tight);
        if (span == null) {
            return null;
        }
        spanBytesOut.add(chunkBytes);
        long address = span.address() + (staggered ? Stagger.firstOffset(span, 1) : 0);
        return new Chunk(cache, span, null, Chunk.SPAN_BIN, address, chunkBytes);
    }

    private @Nullable Chunk carveSlot(int sizeClass, boolean tight) throws SystemCallException {
        SlabTier tier = slabs[sizeClass];
        int count = tight ? 1 : Stripes.transferCount(sizeClass);
        Chunk[] chunks = tier.take(count);
        if (chunks.length == 0) {
            synchronized (tier.adding) {
                chunks = tier.take(count);
                if (chunks.length == 0) {
                    boolean staggered = staggers(SizeClasses.bytes(sizeClass));
                    Span span = span(Slab.spanBytes(sizeClass, tight), staggered, tight);
                    if (span == null) {
                        return null;
                    }
                    chunks = tier.takeFromNew(span, staggered, count);
                }
            }
        }
        return cache.refill(chunks);
    }

    /** Not under a limit: there, buffers whose sizes add up to the limit must fit. */
    private boolean staggers(long chunkBytes) {
        return limitBytes == Long.MAX_VALUE && Stagger.helps(chunkBytes);
    }

    private @Nullable Span span(long usableBytes, boolean staggered, boolean tight) throws SystemCallException {
        long bytes = usableBytes + (staggered ? Stagger.PADDING_BYTES : 0);
        Span span = ranges.reuse(bytes);
        if (span != null) {
            return span;
        }
        cache.drainSpans();
        drainBatches();
        return ranges.grow(bytes, tight, pretouch);
    }

    private void giveBack(Chunk[] chunks) {
        Chunk first = chunks[0];
        if (first.bin == Chunk.SPAN_BIN) {
            spanBytesOut.add(-first.bytes);
            release(first.span);
        } else {
            slabs[first.bin].giveBack(chunks);
        }
    }

    private void release(Span span) {
        ranges.release(span);
        if (cache.isClosed()) {
            ranges.returnIdle(Idle.ALL);
        }
    }

    private void drainAll() {
        cache.drainAll();
        drainBatches();
    }

    private void drainBatches() {
        for (SlabTier tier : slabs) {
            tier.drain();
        }
    }

    /** Cached chunks carry no time, so they age from the tick that drains them. */
    private void returnUnusedFor(long idleNanos, long nowNanos) {
        drainAll();
        ranges.returnIdle((unusedSinceNanos, reserved) -> !reserved && nowNanos - unusedSinceNanos >= idleNanos);
    }

    private void reserve(long wantedBytes, long pieceBytes) {
        long unitBytes = ExtentSource.unitBytes(limitBytes);
        long bytes = Math.min(wantedBytes, limitBytes / unitBytes * unitBytes);
        Exhaustion.checkRequest(name, bytes, false);
        List<Span> pieces = new ArrayList<>();
        try {
            for (long left = bytes; left > 0; left -= pieceBytes) {
                Span piece = ranges.grow(SizeClasses.spanBytes(Math.min(left, pieceBytes)), false, true);
                if (piece == null) {
                    throw Exhaustion.atLimit(name, bytes, ranges.heldBytes(), limitBytes);
                }
                pieces.add(piece);
            }
        } catch (SystemCallException e) {
            pieces.forEach(ranges::release);
            ranges.returnIdle(Idle.ALL);
            throw Exhaustion.refused(name + " (quiver.reserve)", bytes, 0, e);
        }
        pieces.forEach(ranges::releaseAsReserve);
    }
}
