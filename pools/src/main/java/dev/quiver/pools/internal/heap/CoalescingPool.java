package dev.quiver.pools.internal.heap;

import static dev.quiver.pools.internal.heap.base.Invariants.check;

import dev.quiver.PoolStatistics;
import dev.quiver.internal.os.SystemCallException;
import dev.quiver.internal.pool.Cap;
import dev.quiver.internal.pool.Exhaustion;
import dev.quiver.internal.pool.Metered;
import dev.quiver.pools.internal.Machine;
import dev.quiver.pools.internal.heap.base.Context;
import dev.quiver.pools.internal.heap.base.Holdings;
import dev.quiver.pools.internal.heap.base.SizeClasses;
import dev.quiver.pools.internal.heap.base.StackProbe;
import dev.quiver.pools.internal.heap.growth.GrowthTier;
import dev.quiver.pools.internal.heap.range.ExtentSource;
import dev.quiver.pools.internal.heap.range.Pressure;
import dev.quiver.pools.internal.heap.range.RangeTier;
import dev.quiver.pools.internal.heap.range.Span;
import dev.quiver.pools.internal.heap.range.Zone;
import dev.quiver.pools.internal.heap.slab.Chunk;
import dev.quiver.spi.Block;
import dev.quiver.spi.Hint;
import dev.quiver.spi.PoolSettings;
import dev.quiver.spi.PoolSettings.Pretouch;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/**
 * The algorithm of Arena and Direct. Its policy is five rules.
 *
 * <ol>
 *   <li>A buffer that is said to grow gets a range of addresses to grow in.
 *   <li>One that is said to be sparse lies in small pages, up to the size where a huge page is a small share of it.
 *   <li>All others lie in huge pages, lowest address first, with the small ones apart from the large.
 *   <li>Before new pages take the pool past its recent peak of demand, idle ones are moved there or returned.
 *   <li>What has lain idle for {@code quiver.idle} goes back, also from beside buffers that are still live.
 * </ol>
 *
 * <p>{@link StripedCache} keeps what was just freed, {@link SlabTier} cuts spans into slots for buffers up to 64 KiB,
 * {@link RangeTier} serves slabs and larger buffers from coalescing ranges, and {@link GrowthTier} has the ranges of the
 * first rule. Locks are taken in that order, and none is held across a system call.
 *
 * <p>Invariants: live blocks never overlap; every byte of a live or cached block is held; held bytes never pass the
 * limit; and only bytes that nothing uses go back to the system, which is why closing is safe with buffers live.
 *
 * <p>They outlast a full heap or stack. Every way past the cache starts with {@link StackProbe}, objects are made before
 * the books change, and giving memory back to a tier makes none.
 */
public final class CoalescingPool implements Metered {
    /** A quarter of {@code quiver.idle}, within these bounds, is how often the pool looks for idle memory. */
    private static final long LEAST_TICK_NANOS = 10_000_000L;

    private static final long MOST_TICK_NANOS = 1_000_000_000L;

    /** Other threads can keep memory in transit for ever, and a request that does not fit must still be refused. */
    private static final int MOST_TRIES_AT_LIMIT = 64;

    /** The gaps between buffers that come and go stay under this part of their pages. More is what survivors pin. */
    private static final long GAP_SHARE = 4;

    /** A smaller buffer has no page of its own to leave unwritten. */
    private static final long LEAST_SPARSE_BYTES = 2 * SizeClasses.SPAN_UNIT_BYTES;

    private final String name;
    private final ExtentSource source;
    private final Context context;
    private final Holdings holdings;
    private final RangeTier ranges;
    private final GrowthTier growth;
    private final ChunkSource dense;
    private final ChunkSource sparse;
    private final long idleNanos;
    private final Runnable stopTicking;
    private long periodStartNanos;

    public CoalescingPool(String name, PoolSettings settings, ExtentSource source, Machine machine, Ticker ticker) {
        this.name = name;
        this.source = source;
        holdings = new Holdings(Cap.of(settings));
        context = new Context(machine, holdings, settings.pretouchMode(), ticker::nanos, this::makeRoom);
        ranges = new RangeTier(source, context);
        growth = new GrowthTier(context, source.hasHugePages() ? source.unitBytes() : 0, this::released);
        dense = new ChunkSource(this, ranges, holdings.cap, false);
        sparse = new ChunkSource(this, ranges, holdings.cap, true);
        idleNanos = settings.idle().toNanos();
        periodStartNanos = ticker.nanos();
        // An error in a class initializer is for good, so they run now and not deep in some caller's stack.
        trim();
        machine.prepare();
        Zone.values();
        Pressure.values();
        Hint.values();
        stopTicking = ticker.repeat(this::tick, Math.max(LEAST_TICK_NANOS, Math.min(MOST_TICK_NANOS, idleNanos / 4)));
        try {
            long mostBytes = holdings.cap.limitBytes() / source.unitBytes() * source.unitBytes();
            reserve(Math.min(settings.reserveBytes(), mostBytes));
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    @Override
    public Chunk allocate(long bytes) {
        Chunk chunk = dense.takeCached(bytes);
        return chunk != null ? chunk : carve(dense, bytes);
    }

    @Override
    public Block allocate(long bytes, Hint hint) {
        if (bytes < LEAST_SPARSE_BYTES || !source.opensEmpty()) {
            return allocate(bytes);
        }
        if (growth.suits(bytes, hint)) {
            begin(bytes);
            Block block = ranges.fitsReserve(bytes) ? null : growth.take(bytes, hint);
            if (block != null) {
                return block;
            }
        }
        ChunkSource chunks = hint.isSparse() && context.pretouch() != Pretouch.ALWAYS ? sparse : dense;
        Chunk chunk = chunks.takeCached(bytes);
        return chunk != null ? chunk : carve(chunks, bytes);
    }

    @Override
    public PoolStatistics statistics() {
        return statistics(true);
    }

    @Override
    public PoolStatistics quickStatistics() {
        return statistics(false);
    }

    @Override
    public long liveBlocks() {
        return Math.max(0, live(/* inBytes= */ false));
    }

    @Override
    public long directBytes() {
        return source.directBytes();
    }

    @Override
    public long cachedBytes() {
        return dense.cache.cached(/* inBytes= */ true) + sparse.cache.cached(/* inBytes= */ true);
    }

    @Override
    public void trim() {
        returnExpired(0);
    }

    @Override
    public void close() {
        sparse.cache.close();
        dense.cache.close();
        trim();
        stopTicking.run();
    }

    /** Valid while no other thread is in the pool. */
    public void checkInvariants() {
        dense.checkInvariants();
        sparse.checkInvariants();
        long[] heldAndIdleBytes = new long[2];
        ranges.checkInvariants(heldAndIdleBytes);
        growth.checkInvariants(heldAndIdleBytes);
        holdings.checkInvariants(heldAndIdleBytes);
        long liveBytes = live(/* inBytes= */ true);
        check(liveBytes >= 0 && liveBytes <= holdings.heldBytes(), "blocks lie in held memory");
    }

    void drain(boolean all) {
        dense.drain(all);
        sparse.drain(all);
    }

    /** Comes after a block has gone back to a tier, and so must not fail. */
    void released() {
        try {
            if (dense.isClosed()) {
                adoptOrphans();
                returnAll();
            }
        } catch (VirtualMachineError e) {
            // The memory stays idle until the next release or trim.
        }
    }

    private PoolStatistics statistics(boolean withHugePages) {
        StackProbe.ensure();
        adoptOrphans();
        long growths = holdings.growths();
        long heldBytes = holdings.heldBytes();
        long allocations = dense.allocations() + sparse.allocations() + growth.allocations();
        return new PoolStatistics(
                Math.max(0, Math.min(heldBytes, live(/* inBytes= */ true))),
                heldBytes,
                Math.max(heldBytes, holdings.peakBytes()),
                withHugePages ? Math.min(heldBytes, hugePageBytes()) : 0,
                allocations,
                Math.max(0, allocations - growths),
                context.machine().calls());
    }

    private long hugePageBytes() {
        TreeMap<Long, Long> ends = new TreeMap<>();
        ranges.addMappings(ends);
        growth.addMappings(ends);
        return context.machine().hugePageBytesWithin(ends);
    }

    private long live(boolean inBytes) {
        return dense.live(inBytes) + sparse.live(inBytes) + growth.live(inBytes);
    }

    private void begin(long bytes) {
        Exhaustion.checkRequest(name, bytes, dense.isClosed());
        StackProbe.ensure();
        adoptOrphans();
    }

    private Chunk carve(ChunkSource chunks, long bytes) {
        begin(bytes);
        Chunk chunk;
        try {
            chunk = chunks.carve(bytes, Pressure.NONE);
        } catch (SystemCallException e) {
            // The system may have room once the idle memory is back.
            chunk = null;
        }
        return chunk != null ? chunk : carveAtLimit(chunks, bytes);
    }

    /** Only here does a thread wait for another's memory. */
    private Chunk carveAtLimit(ChunkSource chunks, long bytes) {
        try {
            for (int tries = 0; tries < MOST_TRIES_AT_LIMIT; tries++) {
                trim();
                Chunk chunk = chunks.carve(bytes, Pressure.TIGHT);
                if (chunk == null && mayFitExactly(bytes)) {
                    dense.shrinkSlabs();
                    sparse.shrinkSlabs();
                    ranges.returnGaps(Long.MAX_VALUE, 0);
                }
                long mark = holdings.transitsEnded();
                if (chunk == null) {
                    chunk = chunks.carve(bytes, mayFitExactly(bytes) ? Pressure.EXACT : Pressure.TIGHT);
                }
                if (chunk != null) {
                    return chunk;
                }
                if (!holdings.awaitTransit(mark)) {
                    break;
                }
            }
        } catch (SystemCallException e) {
            trim();
            throw Exhaustion.refused(name, bytes, holdings.heldBytes(), e);
        }
        trim();
        throw Exhaustion.atLimit(name, bytes, live(/* inBytes= */ true), holdings.cap);
    }

    /** No slab or huge page is broken up for a request that could not fit anyway. */
    private boolean mayFitExactly(long bytes) {
        return bytes <= holdings.cap.roomBytes() + holdings.heldBytes() - live(/* inBytes= */ true);
    }

    private void adoptOrphans() {
        dense.adoptOrphans();
        sparse.adoptOrphans();
        growth.adoptOrphans();
    }

    /** Huge pages are the quickest to take again, so the ranges give first. */
    private void makeRoom(long costBytes) {
        drain(false);
        long surplusBytes = holdings.surplusBytes(costBytes, source.moves());
        if (surplusBytes > 0) {
            growth.returnIdle(surplusBytes - ranges.returnIdle(surplusBytes));
        }
        long demandBytes = holdings.demandBytes();
        if (demandBytes + costBytes > holdings.recentDemandBytes()) {
            ranges.returnGaps(costBytes, Math.max(demandBytes / GAP_SHARE, Holdings.slackBytes(demandBytes)));
        }
    }

    private void tick() {
        returnExpired(idleNanos);
        long nowNanos = context.nanos();
        if (nowNanos - periodStartNanos >= idleNanos) {
            periodStartNanos = nowNanos;
            holdings.startPeriod();
        }
    }

    /** Cached chunks carry no time, so they age from the tick that drains them. */
    private void returnExpired(long leastIdleNanos) {
        StackProbe.ensure();
        adoptOrphans();
        drain(true);
        if (dense.isClosed()) {
            returnAll();
        } else {
            growth.returnExpired(leastIdleNanos);
            ranges.returnExpired(leastIdleNanos);
        }
    }

    private void returnAll() {
        growth.returnAll();
        ranges.returnAll();
    }

    private void reserve(long bytes) {
        Exhaustion.checkRequest(name, bytes, false);
        List<Span> pieces = new ArrayList<>();
        try {
            for (long left = bytes; left > 0; left -= source.reservePieceBytes()) {
                Span piece = ranges.placeReserve(SizeClasses.spanBytes(Math.min(left, source.reservePieceBytes())));
                if (piece == null) {
                    throw Exhaustion.atLimit(name, bytes, holdings.cap);
                }
                pieces.add(piece);
            }
        } catch (SystemCallException e) {
            throw Exhaustion.refused(name + " (quiver.reserve)", bytes, 0, e);
        } finally {
            pieces.forEach(ranges::release);
        }
    }
}
