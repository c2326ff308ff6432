package dev.quiver.pools.internal.heap;

import static dev.quiver.pools.internal.heap.Invariants.check;

import dev.quiver.pools.internal.heap.FreeRanges.Range;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides where spans go and which pages leave. It is all arithmetic, under one lock that is never held across a system
 * call. Regions are in order of age, so "lowest first" means the oldest region and then the lowest offset: that packs
 * live bytes at one end, and leaves whole pages idle at the other.
 */
final class RegionTable {
    private final List<Region> regions = new ArrayList<>();
    private long claimedBytes;
    private long heldBytes;
    private long peakHeldBytes;

    /** The lowest fit. With {@code backedOnly}, null unless that fit needs no new page. */
    synchronized @Nullable Span claimLowest(long bytes, boolean backedOnly) {
        for (Region region : regions) {
            long offset = region.free.lowestFit(bytes);
            if (offset != FreeRanges.NONE && region.suits(bytes)) {
                return backedOnly && !region.isBacked(offset, bytes) ? null : claim(region, offset, bytes);
            }
        }
        return null;
    }

    /** The fit that puts the fewest bytes of pages to use, if those are at most {@code mostBytes}. Slow. */
    synchronized @Nullable Span claimCheapest(long bytes, long mostBytes) {
        Span best = null;
        long toBeatBytes = mostBytes + 1;
        for (Region region : regions) {
            for (Range range : region.free.atLeast(bytes)) {
                // Only the two ends of a free range can share a page with something live.
                for (long offset : new long[] {range.offset(), range.offset() + range.bytes() - bytes}) {
                    long costBytes = region.unusedBytes(offset, bytes);
                    if (costBytes < toBeatBytes) {
                        toBeatBytes = costBytes;
                        best = new Span(region, offset, bytes);
                    }
                }
            }
        }
        return best == null ? null : claim(best.region(), best.offset(), bytes);
    }

    synchronized Span claimInNew(Extent extent, long bytes) {
        Region region = new Region(extent);
        regions.add(region);
        return claim(region, 0, bytes);
    }

    synchronized void release(Span span, long nowNanos) {
        span.region().release(span, nowNanos);
        claimedBytes -= span.bytes();
    }

    synchronized long unbackedBytes(Span span) {
        return totalBytes(span.region().unbackedRuns(span));
    }

    /** Counts the pages under the span as held, and returns the runs of those that were not. */
    synchronized List<Span> back(Span span) {
        List<Span> runs = span.region().unbackedRuns(span);
        span.region().setBacked(span, true);
        heldBytes += totalBytes(runs);
        peakHeldBytes = Math.max(peakHeldBytes, heldBytes);
        return runs;
    }

    synchronized void reserve(Span span) {
        span.region().reserve(span);
    }

    synchronized long idleBytes() {
        return totalBytes(idleRuns(Long.MAX_VALUE, Idle.ALL));
    }

    /** Takes idle pages out of reach, so that they can be purged outside the lock. {@link #reattach} must follow. */
    synchronized List<Span> detachIdle(long wantedBytes, Idle idle) {
        List<Span> runs = idleRuns(wantedBytes, idle);
        for (Span run : runs) {
            run.region().free.remove(run.offset(), run.bytes());
        }
        return runs;
    }

    synchronized void reattach(Span run, boolean purged) {
        Region region = run.region();
        region.free.add(run.offset(), run.bytes());
        if (purged) {
            region.setBacked(run, false);
            heldBytes -= run.bytes();
            if (region.returnsWhole()) {
                regions.remove(region);
            }
        }
    }

    /** The regions that hold nothing. Only growth can put them to use, so whoever excludes growth may close them. */
    synchronized List<Region> emptyRegions() {
        return regions.stream().filter(Region::holdsNothing).toList();
    }

    synchronized void remove(Region region) {
        regions.remove(region);
    }

    synchronized List<Extent> extents() {
        return regions.stream().map(region -> region.extent).toList();
    }

    synchronized long claimedBytes() {
        return claimedBytes;
    }

    synchronized long heldBytes() {
        return heldBytes;
    }

    synchronized long peakHeldBytes() {
        return peakHeldBytes;
    }

    synchronized void checkInvariants() {
        long held = 0;
        long claimed = 0;
        for (Region region : regions) {
            region.checkInvariants();
            held += region.heldBytes();
            claimed += region.extent.bytes()
                    - region.free.atLeast(0).stream().mapToLong(Range::bytes).sum();
        }
        check(held == heldBytes, "held bytes are the backed pages");
        check(claimed == claimedBytes, "every byte is free or claimed");
    }

    private Span claim(Region region, long offset, long bytes) {
        claimedBytes += bytes;
        return region.claim(offset, bytes);
    }

    private List<Span> idleRuns(long wantedBytes, Idle idle) {
        List<Span> runs = new ArrayList<>();
        long missingBytes = wantedBytes;
        for (int i = regions.size() - 1; i >= 0 && missingBytes > 0; i--) {
            List<Span> found = regions.get(i).idleRuns(missingBytes, idle);
            runs.addAll(found);
            missingBytes -= totalBytes(found);
        }
        return runs;
    }

    private static long totalBytes(List<Span> runs) {
        long bytes = 0;
        for (Span run : runs) {
            bytes += run.bytes();
        }
        return bytes;
    }
}
