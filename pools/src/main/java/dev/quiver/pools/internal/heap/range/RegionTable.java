package dev.quiver.pools.internal.heap.range;

import static dev.quiver.pools.internal.heap.base.Invariants.check;
import static java.util.Objects.requireNonNull;

import dev.quiver.internal.text.Units;
import dev.quiver.pools.internal.heap.base.Holdings;
import dev.quiver.pools.internal.heap.base.SpinLock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The books: where spans go, and which pages are held. It is all arithmetic, under one lock. Each method makes the
 * objects that it needs before it changes anything, so it happens wholly or not at all.
 *
 * <p>"Lowest first" means the first region and then the lowest offset: that packs live bytes at one end, and leaves
 * whole pages idle at the other. Pages that a system call is to work on are first <i>detached</i>, as a span that no
 * other thread can reach, so the call needs no lock.
 */
final class RegionTable {
    private final Holdings holdings;
    private final SpinLock lock = new SpinLock();
    private final FreeRanges large = new FreeRanges();
    private final FreeRanges small = new FreeRanges();
    private final FreeRanges sparse = new FreeRanges();

    private @Nullable Region[] regions = new Region[4];
    private final BitSet taken = new BitSet();
    private final BitSet paged = new BitSet();
    private final BitSet withIdle = new BitSet();

    RegionTable(Holdings holdings) {
        this.holdings = holdings;
    }

    /** A span in the reserve, or else the zone's lowest fit, if all its pages are held. */
    @Nullable
    Span claimHeld(long bytes, Zone zone) {
        lock.lock();
        try {
            FreeRanges.Node fit = zone == Zone.LARGE ? null : fitInReserve(bytes);
            fit = fit == null ? lowestFit(bytes, zone) : fit;
            return fit != null && fit.region.isHeld(fit.offset, bytes)
                    ? take(new Span(fit.region, fit.offset, bytes))
                    : null;
        } finally {
            lock.unlock();
        }
    }

    boolean fitsReserve(long bytes) {
        lock.lock();
        boolean fits = fitInReserve(bytes) != null;
        lock.unlock();
        return fits;
    }

    @Nullable
    Span claimLowest(long bytes, Zone zone) {
        lock.lock();
        try {
            FreeRanges.Node fit = lowestFit(bytes, zone);
            return fit == null ? null : take(new Span(fit.region, fit.offset, bytes));
        } finally {
            lock.unlock();
        }
    }

    /** The fit that puts the fewest bytes of pages to use, if those are at most {@code mostBytes}. Slow. */
    @Nullable
    Span claimCheapest(long bytes, long mostBytes) {
        lock.lock();
        try {
            Span best = null;
            long toBeatBytes = mostBytes + 1;
            for (Run range : freeRuns(bytes)) {
                // Only the two ends of a free range can share a page with something live.
                for (long offset : new long[] {range.offset(), range.end() - bytes}) {
                    long costBytes = range.region().unusedBytes(offset, bytes);
                    if (costBytes < toBeatBytes) {
                        toBeatBytes = costBytes;
                        best = new Span(range.region(), offset, bytes);
                    }
                }
            }
            return best == null ? null : take(best);
        } finally {
            lock.unlock();
        }
    }

    /** @param charged whether the cap counts the span's pages already, so that they are held from now on */
    Span claimInNew(Extent extent, Zone zone, long bytes, boolean forReserve, boolean charged) {
        lock.lock();
        try {
            int slot = taken.nextClearBit(0);
            makeRoomFor(slot);
            Region region = new Region(extent, zone, slot, forReserve ? bytes : 0, holdings);
            Span span = new Span(region, 0, bytes);
            if (bytes < extent.bytes()) {
                free(region.zone).add(new FreeRanges.Node(region, bytes, extent.bytes() - bytes));
            }
            regions[slot] = region;
            taken.set(slot);
            paged.set(slot, !extent.returnsWhole());
            region.use(span);
            if (charged) {
                region.hold(span, false);
            }
            return span;
        } finally {
            lock.unlock();
        }
    }

    void release(Span span, long nowNanos) {
        lock.lock();
        try {
            giveBack(span);
            span.region.stamp(span, nowNanos);
        } finally {
            lock.unlock();
        }
    }

    long costBytes(Span span, boolean exact) {
        lock.lock();
        long bytes = span.region.costBytes(span, exact);
        lock.unlock();
        return bytes;
    }

    /** Counts the pages under the span as held, unless that would pass the limit. */
    boolean tryHold(Span span, boolean exact, long nowNanos) {
        lock.lock();
        long costBytes = span.region.costBytes(span, exact);
        boolean fits = costBytes == 0 || holdings.cap.tryTake(costBytes);
        if (fits) {
            span.region.hold(span, exact);
            span.region.stamp(span, nowNanos);
        }
        lock.unlock();
        return fits;
    }

    /** One page, which the caller alone uses, is now under another such. */
    void moved(Region from, long fromOffset, Region to, long toOffset) {
        lock.lock();
        from.drop(fromOffset, from.pageBytes, 0);
        to.receive(toOffset);
        lock.unlock();
    }

    /** The pages under the span of which fewer than those bytes are held. */
    List<Run> runsBelow(Span span, long bytes) {
        lock.lock();
        try {
            return span.region.runsBelow(span, bytes);
        } finally {
            lock.unlock();
        }
    }

    /** The highest run of such idle pages, of about that many bytes at most. */
    @Nullable
    Span detachIdle(long wantedBytes, Idle which) {
        lock.lock();
        try {
            for (int slot = withIdle.length() - 1; slot >= 0; slot = withIdle.previousSetBit(slot - 1)) {
                Span run = region(slot).idleRun(wantedBytes, which);
                if (run != null) {
                    return detach(run);
                }
            }
            return null;
        } finally {
            lock.unlock();
        }
    }

    /** All of the region, if it holds nothing. */
    @Nullable
    Span detachIfEmpty(Region region) {
        lock.lock();
        try {
            return regions[region.slot] == region && region.holdsNothing()
                    ? detach(new Span(region, 0, region.extent.bytes()))
                    : null;
        } finally {
            lock.unlock();
        }
    }

    /** What follows the span in its last page, if there is any and all of it is free. */
    @Nullable
    Span detachRestOfPage(Span span) {
        lock.lock();
        try {
            long bytes = Units.roundUp(span.end(), span.region.pageBytes) - span.end();
            return bytes > 0 && free(span.region.zone).isFree(span.region, span.end(), bytes)
                    ? detach(new Span(span.region, span.end(), bytes))
                    : null;
        } finally {
            lock.unlock();
        }
    }

    /** The held bytes that are free, but in pages that are in use. */
    long gapBytes(Region region) {
        lock.lock();
        long bytes = region.gapBytes();
        lock.unlock();
        return bytes;
    }

    /** All the free parts of the first such page from that one on whose gaps have at least those bytes; none at the end. */
    Span[] detachGaps(Region region, int firstPage, long leastBytes, Idle which) {
        lock.lock();
        try {
            for (int page = firstPage; page < region.pages(); page++) {
                if (region.gapBytes(page) >= leastBytes && which.accepts(region, page)) {
                    Span[] gaps = free(region.zone)
                            .between(region, page * region.pageBytes, (page + 1) * region.pageBytes)
                            .toArray(new Span[0]);
                    // Each has a span on one side, so none parts a free range in two, which would make an object.
                    for (Span gap : gaps) {
                        detach(gap);
                    }
                    return gaps;
                }
            }
            return new Span[0];
        } finally {
            lock.unlock();
        }
    }

    /**
     * Ends a detachment, and returns how many fewer bytes are held.
     *
     * @param leftBytes the most that the system has left of each of its pages
     */
    long reattach(Span run, long leftBytes) {
        lock.lock();
        long droppedBytes = run.region.drop(run.offset, run.bytes, leftBytes);
        holdings.cap.giveBack(droppedBytes);
        giveBack(run);
        holdings.endTransit();
        lock.unlock();
        return droppedBytes;
    }

    /** Ends the detachment of a whole region whose extent has been closed, and returns what it held. */
    long remove(Span whole) {
        lock.lock();
        long droppedBytes = whole.region.drop(0, whole.bytes, 0);
        holdings.cap.giveBack(droppedBytes);
        regions[whole.region.slot] = null;
        taken.clear(whole.region.slot);
        paged.clear(whole.region.slot);
        holdings.endTransit();
        lock.unlock();
        return droppedBytes;
    }

    /** @param onlyPaged whether to leave out those that go back whole, of which there can be thousands */
    List<Region> regions(boolean onlyPaged) {
        BitSet slots = onlyPaged ? paged : taken;
        List<Region> found = new ArrayList<>();
        lock.lock();
        try {
            for (int slot = slots.nextSetBit(0); slot >= 0; slot = slots.nextSetBit(slot + 1)) {
                found.add(region(slot));
            }
            return found;
        } finally {
            lock.unlock();
        }
    }

    /** Adds its figures to the sums. Valid while no other thread is in the pool. */
    void checkInvariants(long[] heldAndIdleBytes) {
        check(!lock.isTaken(), "no lock is left held");
        List.of(large, small, sparse).forEach(FreeRanges::checkInvariants);
        List<Run> ranges = freeRuns(0);
        for (Region region : regions(false)) {
            region.checkInvariants(
                    ranges.stream().filter(range -> range.region() == region).toList(), heldAndIdleBytes);
            check(withIdle.get(region.slot) == region.hasIdle(), "idle pages can be found");
        }
    }

    private FreeRanges free(Zone zone) {
        return zone == Zone.LARGE ? large : zone == Zone.SMALL ? small : sparse;
    }

    private List<Run> freeRuns(long leastBytes) {
        List<Run> runs = new ArrayList<>();
        for (FreeRanges free : List.of(large, small, sparse)) {
            runs.addAll(free.atLeast(leastBytes));
        }
        return runs;
    }

    /** Extents are in order of size, so if the first with room is too large for the request, all are. */
    private FreeRanges.@Nullable Node lowestFit(long bytes, Zone zone) {
        FreeRanges.Node fit = free(zone).lowestFit(bytes);
        return fit != null && fit.region.suits(bytes) ? fit : null;
    }

    private FreeRanges.@Nullable Node fitInReserve(long bytes) {
        FreeRanges.Node fit = lowestFit(bytes, Zone.LARGE);
        return fit != null && fit.offset + bytes <= fit.region.reservedBytes && fit.region.isHeld(fit.offset, bytes)
                ? fit
                : null;
    }

    private Span detach(Span span) {
        take(span);
        holdings.beginTransit();
        return span;
    }

    private Span take(Span span) {
        free(span.region.zone).remove(span.region, span.offset, span.bytes);
        span.region.use(span);
        withIdle.set(span.region.slot, span.region.hasIdle());
        return span;
    }

    private void giveBack(Span span) {
        if (!span.lost) {
            free(span.region.zone).add(span.node);
            span.region.unuse(span);
            withIdle.set(span.region.slot, span.region.hasIdle());
        }
    }

    /** A bit set never shrinks, so one that has had a bit can have it again without allocating. */
    private void makeRoomFor(int slot) {
        if (slot == regions.length) {
            regions = Arrays.copyOf(regions, 2 * slot);
        }
        for (BitSet slots : List.of(taken, paged, withIdle)) {
            slots.set(slot);
            slots.clear(slot);
        }
    }

    private Region region(int slot) {
        return requireNonNull(regions[slot]);
    }
}
