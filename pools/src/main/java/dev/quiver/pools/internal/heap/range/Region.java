package dev.quiver.pools.internal.heap.range;

import static dev.quiver.pools.internal.heap.base.Invariants.check;

import dev.quiver.internal.text.Units;
import dev.quiver.pools.internal.heap.base.Holdings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The pages of one extent: for each, how many of its bytes are in spans, how many are held, and when it last changed
 * hands. Only a page that has been split is held in part, and then its count is an upper bound. {@link RegionTable}'s
 * lock guards all of it, and no change makes an object.
 */
final class Region {
    final Extent extent;
    final long pageBytes;
    final Zone zone;

    /** Its place in the table, which regions of the same rank are ordered by. */
    final int slot;

    /** The reserve is at its start. */
    final long reservedBytes;

    /** Zero where any buffer may go; otherwise its size, so that a search finds the smallest extent with room. */
    private final long rank;

    private final Holdings holdings;
    private final long[] usedBytes;
    private final long[] heldBytes;
    private final long[] stampNanos;
    private final BitSet idle;

    /** Over all pages. */
    private long allUsedBytes;

    private long allHeldBytes;
    private long allIdleBytes;

    Region(Extent extent, Zone zone, int slot, long reservedBytes, Holdings holdings) {
        this.extent = extent;
        this.zone = zone;
        this.slot = slot;
        this.holdings = holdings;
        pageBytes = extent.pageBytes();
        this.reservedBytes = Units.roundUp(reservedBytes, pageBytes);
        rank = extent.returnsWhole() && reservedBytes == 0 ? extent.bytes() : 0;
        int pages = Math.toIntExact(extent.bytes() / pageBytes);
        usedBytes = new long[pages];
        heldBytes = new long[pages];
        stampNanos = new long[pages];
        idle = new BitSet(pages);
    }

    boolean precedes(Region other) {
        return rank == other.rank ? slot < other.slot : rank < other.rank;
    }

    /** A small buffer must not keep a large extent from going back, where that can only go back whole. */
    boolean suits(long bytes) {
        return rank <= Units.roundUp(bytes + bytes / 4, ExtentSource.USUAL_UNIT_BYTES);
    }

    void use(Span span) {
        int first = page(span.offset);
        int end = endPage(span.end());
        long idleBytes = 0;
        for (int page = first; page < end; page++) {
            idleBytes += usedBytes[page] == 0 ? heldBytes[page] : 0;
            usedBytes[page] += overlapBytes(span, page);
        }
        idle.clear(first, end);
        holdings.addIdle(-idleBytes);
        allIdleBytes -= idleBytes;
        allUsedBytes += span.bytes;
    }

    void unuse(Span span) {
        long idleBytes = 0;
        for (int page = page(span.offset), end = endPage(span.end()); page < end; page++) {
            usedBytes[page] -= overlapBytes(span, page);
            if (usedBytes[page] == 0 && heldBytes[page] > 0) {
                idle.set(page);
                idleBytes += heldBytes[page];
            }
        }
        holdings.addIdle(idleBytes);
        allIdleBytes += idleBytes;
        allUsedBytes -= span.bytes;
    }

    void stamp(Span span, long nowNanos) {
        Arrays.fill(stampNanos, page(span.offset), endPage(span.end()), nowNanos);
    }

    /** What {@link #hold} would add. */
    long costBytes(Span span, boolean exact) {
        long bytes = 0;
        for (int page = page(span.offset), end = endPage(span.end()); page < end; page++) {
            bytes += costBytes(span, exact, page);
        }
        return bytes;
    }

    /** @param exact whether the pages at its ends are split, so that only its own bytes count */
    void hold(Span span, boolean exact) {
        for (int page = page(span.offset), end = endPage(span.end()); page < end; page++) {
            setHeld(page, heldBytes[page] + costBytes(span, exact, page));
        }
    }

    /** Notes that each of these pages, which are in use, has at most those bytes left. Returns how many fewer are held. */
    long drop(long offset, long bytes, long leftBytes) {
        long droppedBytes = 0;
        for (int page = page(offset), end = endPage(offset + bytes); page < end; page++) {
            droppedBytes += Math.max(0, heldBytes[page] - leftBytes);
            setHeld(page, Math.min(heldBytes[page], leftBytes));
        }
        return droppedBytes;
    }

    /** The memory of a whole page is now under the absent one at that offset. */
    void receive(long offset) {
        setHeld(page(offset), pageBytes);
    }

    boolean isReserved(int page) {
        return page * pageBytes < reservedBytes;
    }

    boolean isMovable(int page) {
        return heldBytes[page] == pageBytes && extent.moves() && extent.isUsual(page * pageBytes);
    }

    long stampNanos(int page) {
        return stampNanos[page];
    }

    boolean isHeld(long offset, long bytes) {
        for (int page = page(offset), end = endPage(offset + bytes); page < end; page++) {
            if (heldBytes[page] < pageBytes) {
                return false;
            }
        }
        return true;
    }

    boolean hasIdle() {
        return !idle.isEmpty();
    }

    boolean holdsNothing() {
        return allUsedBytes + allHeldBytes == 0;
    }

    /** The bytes of the pages under this range that nothing uses yet. */
    long unusedBytes(long offset, long bytes) {
        long unused = 0;
        for (int page = page(offset), end = endPage(offset + bytes); page < end; page++) {
            unused += usedBytes[page] == 0 ? pageBytes : 0;
        }
        return unused;
    }

    /** The pages under the span of which fewer than those bytes are held. */
    List<Run> runsBelow(Span span, long bytes) {
        List<Run> runs = new ArrayList<>();
        for (int page = page(span.offset), end = endPage(span.end()); page < end; page++) {
            int first = page;
            while (page < end && heldBytes[page] < bytes) {
                page++;
            }
            if (page > first) {
                runs.add(new Run(this, first * pageBytes, (page - first) * pageBytes));
            }
        }
        return runs;
    }

    /** The highest run of idle pages that {@code which} accepts, no longer than is needed to make up the bytes. */
    @Nullable
    Span idleRun(long wantedBytes, Idle which) {
        int last = idle.length() - 1;
        while (last >= 0 && !which.accepts(this, last)) {
            last = idle.previousSetBit(last - 1);
        }
        if (last < 0) {
            return null;
        }
        int first = last;
        while (first > 0
                && (last + 1 - first) * pageBytes < wantedBytes
                && idle.get(first - 1)
                && which.accepts(this, first - 1)) {
            first--;
        }
        return new Span(this, first * pageBytes, (last + 1 - first) * pageBytes);
    }

    int pages() {
        return usedBytes.length;
    }

    /** What is held of a page that is in use, and lies in no span. */
    long gapBytes(int page) {
        return usedBytes[page] == 0 ? 0 : Math.max(0, heldBytes[page] - usedBytes[page]);
    }

    long gapBytes() {
        return Math.max(0, allHeldBytes - allIdleBytes - allUsedBytes);
    }

    /** Adds this region's figures to the sums. Valid while no growth or purge is under way. */
    void checkInvariants(List<Run> freeRanges, long[] heldAndIdleBytes) {
        long[] freeBytes = new long[pages()];
        for (Run range : freeRanges) {
            for (int page = page(range.offset()); page < endPage(range.end()); page++) {
                freeBytes[page] +=
                        range.within(page * pageBytes, (page + 1) * pageBytes).bytes();
            }
        }
        long sumBytes = 0;
        for (int page = 0; page < pages(); page++) {
            check(usedBytes[page] + freeBytes[page] == pageBytes, "every byte is free or in a span");
            check(usedBytes[page] <= heldBytes[page] && heldBytes[page] <= pageBytes, "a span lies in held memory");
            check(idle.get(page) == (heldBytes[page] > 0 && usedBytes[page] == 0), "an idle page is held and unused");
            sumBytes += gapBytes(page);
        }
        check(sumBytes == gapBytes() && Arrays.stream(heldBytes).sum() == allHeldBytes, "the pages add up");
        heldAndIdleBytes[0] += allHeldBytes;
        heldAndIdleBytes[1] += allIdleBytes;
    }

    private void setHeld(int page, long bytes) {
        allHeldBytes += bytes - heldBytes[page];
        heldBytes[page] = bytes;
    }

    private long costBytes(Span span, boolean exact, int page) {
        return Math.min(pageBytes - heldBytes[page], exact ? overlapBytes(span, page) : pageBytes);
    }

    private long overlapBytes(Span span, int page) {
        return Math.min(span.end(), (page + 1) * pageBytes) - Math.max(span.offset, page * pageBytes);
    }

    private int page(long offset) {
        return (int) (offset / pageBytes);
    }

    private int endPage(long end) {
        return page(end + pageBytes - 1);
    }
}
