package dev.quiver.bench.job.replay;

import dev.quiver.internal.Units;
import java.io.IOException;

/**
 * Finds the smallest {@code quiver.limit} under which a trace plays. That is not the peak held without a limit: at its
 * cap a pool gives idle memory back and packs more tightly. Only a replay can tell, so the search bisects over replays.
 */
final class LimitSearch {
    /** Each halving of the error costs a replay; this stops within 1%. */
    private static final int PRECISION_DIVISOR = 128;

    /** No pool counts in less than a page. */
    private static final long PAGE_BYTES = 4096;

    /** One replay under a limit. */
    interface Probe {
        boolean fits(long limitBytes) throws IOException, InterruptedException;
    }

    private LimitSearch() {}

    /** Returns a limit of whole pages that a probe has passed, and gives up above {@code mostBytes}. */
    static long smallest(long peakLiveBytes, long peakHeldBytes, long mostBytes, Probe probe)
            throws IOException, InterruptedException {
        long tooSmall = Units.roundUp(peakLiveBytes, PAGE_BYTES);
        if (probe.fits(tooSmall)) {
            return tooSmall;
        }
        long enough = Math.max(Units.roundUp(peakHeldBytes, PAGE_BYTES), tooSmall + PAGE_BYTES);
        while (!probe.fits(enough)) {
            if (enough > mostBytes) {
                throw new IOException("The trace fits under no limit up to " + Units.formatBytes(enough) + ".");
            }
            tooSmall = enough;
            enough *= 2;
        }
        // A pool that keeps nothing idle needs just its peak, which the first try then shows.
        long limit = enough - step(enough);
        while (limit > tooSmall) {
            if (probe.fits(limit)) {
                enough = limit;
            } else {
                tooSmall = limit;
            }

            limit = enough - Units.roundUp((enough - tooSmall + 1) / 2, step(enough));
        }
        return enough;
    }

    private static long step(long bytes) {
        return Math.max(PAGE_BYTES, Long.highestOneBit(bytes / PRECISION_DIVISOR));
    }
}
