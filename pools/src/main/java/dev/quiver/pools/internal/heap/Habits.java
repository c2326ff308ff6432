package dev.quiver.pools.internal.heap;

import dev.quiver.pools.internal.Machine;
import java.util.Arrays;
import java.util.List;

/**
 * Learns how much of its large buffers the program writes, by asking the kernel which pages came in. A reader fills
 * them, a vector that doubles writes half or more, and an oversized one writes a page. It keeps the most that it has
 * seen for each doubling of size, so a wrong guess is made once. Guesses only say where idle pages should go.
 */
final class Habits {
    private static final long UNKNOWN = 0;

    /** Read and written without a lock: any value is a valid guess. */
    private final long[] writtenBytes = new long[Long.SIZE];

    private final RegionTable table;
    private final Machine machine;
    private final long pageBytes;

    Habits(RegionTable table, Machine machine, long pageBytes) {
        this.table = table;
        this.machine = machine;
        this.pageBytes = pageBytes;
    }

    /**
     * How far a buffer of this size is likely to be written.
     *
     * @param climbing whether it takes the pool well past its peak so far, as a vector does that has just doubled
     */
    long likelyBytes(long bytes, boolean climbing) {
        long seen = writtenBytes[sizeClass(bytes)];
        long likely = Math.min(seen == UNKNOWN ? bytes : seen, climbing ? bytes / 2 : bytes);
        // A shorter tail need not have a page to itself, so nothing would be learnt of it.
        return bytes - (likely - 1) < 2 * pageBytes ? bytes : likely;
    }

    /** Looks at the pages that were untouched when the span was handed out. */
    void learn(Span span, List<Run> untouched) {
        // A neighbour may have touched a last page that is only partly this span's.
        long ownEnd = span.end() / span.region.pageBytes * span.region.pageBytes;
        long writtenEnd = 0;
        long askedEnd = 0;
        for (Run run : untouched) {
            Run own = run.within(span.offset, ownEnd);
            writtenEnd = Math.max(writtenEnd, survey(own));
            askedEnd = own.bytes() == 0 ? askedEnd : own.end();
            survey(run.within(ownEnd, Long.MAX_VALUE));
        }
        if (askedEnd == 0) {
            return;
        }
        long bytes = writtenEnd == ownEnd ? Long.MAX_VALUE : Math.max(0, writtenEnd - pageBytes - span.offset) + 1;
        int sizeClass = sizeClass(span.bytes);
        long seen = writtenBytes[sizeClass];
        // A first guess needs a page that was left alone, or the last one written: otherwise nothing shows the end.
        if (bytes > seen && (seen != UNKNOWN || writtenEnd < askedEnd || writtenEnd == ownEnd)) {
            writtenBytes[sizeClass] = bytes;
        }
    }

    /** Brings the books up to date with every page that users have touched. */
    void surveyAll() {
        for (Run run : table.untouchedRuns()) {
            survey(run);
        }
    }

    void forget() {
        Arrays.fill(writtenBytes, UNKNOWN);
    }

    /** Notes the pages that have been touched, and returns the end of the last; 0 for none. */
    private long survey(Run run) {
        Region region = run.region();
        long residentBytes =
                run.bytes() == 0 ? 0 : machine.residentBytes(region.extent.address() + run.offset(), run.bytes());
        if (residentBytes == 0) {
            return 0;
        }
        if (residentBytes == run.bytes() || run.bytes() == region.pageBytes) {
            table.touch(region, run.offset(), run.bytes());
            return run.end();
        }
        long middle = run.offset() + run.bytes() / region.pageBytes / 2 * region.pageBytes;
        return Math.max(survey(run.within(0, middle)), survey(run.within(middle, Long.MAX_VALUE)));
    }

    private static int sizeClass(long bytes) {
        return Long.SIZE - Long.numberOfLeadingZeros(bytes);
    }
}
