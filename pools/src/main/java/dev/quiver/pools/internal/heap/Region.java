package dev.quiver.pools.internal.heap;

import static dev.quiver.pools.internal.heap.Invariants.check;

import dev.quiver.internal.Units;
import dev.quiver.pools.internal.heap.FreeRanges.Range;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * The books of one extent: which bytes are free and, for each page, how many spans use it, whether it is backed, and
 * since when it has been unused. {@link RegionTable}'s lock guards all of it.
 */
final class Region {
    final Extent extent;
    final FreeRanges free = new FreeRanges();

    private final long pageBytes;
    private final int[] uses;
    private final long[] unusedSinceNanos;
    private final BitSet backed = new BitSet();
    private final BitSet reserved = new BitSet();
    private int spans;

    Region(Extent extent) {
        this.extent = extent;
        pageBytes = extent.pageBytes();
        uses = new int[Math.toIntExact(extent.bytes() / pageBytes)];
        unusedSinceNanos = new long[uses.length];
        free.add(0, extent.bytes());
    }

    boolean returnsWhole() {
        return uses.length == 1;
    }

    /** A small buffer must not keep a large extent from going back, where that can only go back whole. */
    boolean suits(long bytes) {
        return !returnsWhole()
                || reserved.get(0)
                || pageBytes <= Units.roundUp(bytes + bytes / 4, ExtentSource.HUGE_PAGE_BYTES);
    }

    Span claim(long offset, long bytes) {
        free.remove(offset, bytes);
        for (int page = page(offset), end = endPage(offset, bytes); page < end; page++) {
            uses[page]++;
        }
        spans++;
        return new Span(this, offset, bytes);
    }

    void release(Span span, long nowNanos) {
        free.add(span.offset(), span.bytes());
        for (int page = page(span.offset()), end = endPage(span.offset(), span.bytes()); page < end; page++) {
            uses[page]--;
            unusedSinceNanos[page] = nowNanos;
        }
        spans--;
    }

    boolean isBacked(long offset, long bytes) {
        return backed.nextClearBit(page(offset)) >= endPage(offset, bytes);
    }

    /** The bytes of the pages under this range that nothing uses yet. */
    long unusedBytes(long offset, long bytes) {
        long unused = 0;
        for (int page = page(offset), end = endPage(offset, bytes); page < end; page++) {
            unused += uses[page] == 0 ? pageBytes : 0;
        }
        return unused;
    }

    /** The runs of pages under the span that are not backed. */
    List<Span> unbackedRuns(Span span) {
        List<Span> runs = new ArrayList<>();
        int end = endPage(span.offset(), span.bytes());
        for (int first = backed.nextClearBit(page(span.offset())); first < end; ) {
            int next = backed.nextSetBit(first);
            int stop = next < 0 ? end : Math.min(next, end);
            runs.add(pages(first, stop));
            first = backed.nextClearBit(stop);
        }
        return runs;
    }

    void setBacked(Span run, boolean isBacked) {
        backed.set(page(run.offset()), endPage(run.offset(), run.bytes()), isBacked);
    }

    void reserve(Span span) {
        reserved.set(page(span.offset()), endPage(span.offset(), span.bytes()));
    }

    /** The runs of backed, unused pages that {@code idle} accepts, highest first, until they make up the bytes. */
    List<Span> idleRuns(long wantedBytes, Idle idle) {
        List<Span> runs = new ArrayList<>();
        long foundBytes = 0;
        for (int page = backed.length() - 1; page >= 0 && foundBytes < wantedBytes; page--) {
            int end = page + 1;
            for (; page >= 0 && foundBytes < wantedBytes && isIdle(page, idle); page--) {
                foundBytes += pageBytes;
            }
            if (page + 1 < end) {
                runs.add(pages(page + 1, end));
            }
        }
        return runs;
    }

    boolean holdsNothing() {
        return spans == 0 && backed.isEmpty();
    }

    long heldBytes() {
        return backed.cardinality() * pageBytes;
    }

    /** Valid while no growth or purge is under way. */
    void checkInvariants() {
        free.checkInvariants();
        long[] freeBytes = new long[uses.length];
        for (Range range : free.atLeast(0)) {
            long end = range.offset() + range.bytes();
            for (int page = page(range.offset()); page * pageBytes < end; page++) {
                freeBytes[page] += Math.min(end, (page + 1) * pageBytes) - Math.max(range.offset(), page * pageBytes);
            }
        }
        for (int page = 0; page < uses.length; page++) {
            check((uses[page] == 0) == (freeBytes[page] == pageBytes), "a page is unused when all of it is free");
            check(uses[page] == 0 || backed.get(page), "a page in use counts as held");
        }
    }

    private boolean isIdle(int page, Idle idle) {
        return backed.get(page) && uses[page] == 0 && idle.accepts(unusedSinceNanos[page], reserved.get(page));
    }

    private Span pages(int first, int end) {
        return new Span(this, first * pageBytes, (end - first) * pageBytes);
    }

    private int page(long offset) {
        return (int) (offset / pageBytes);
    }

    private int endPage(long offset, long bytes) {
        return page(offset + bytes - 1) + 1;
    }
}
