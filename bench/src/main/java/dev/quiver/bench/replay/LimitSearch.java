package dev.quiver.bench.replay;

import dev.quiver.internal.text.Units;
import java.io.IOException;

/**
 * Finds the smallest {@code quiver.limit} under which a trace plays. That is not the peak held without a limit: at its
 * cap a pool gives idle memory back and packs more tightly. Nor is it the live peak, in which a buffer that grows in
 * place counts twice. Only a replay can tell, so the search bisects over replays.
 */
final class LimitSearch {
    /** Each halving of the error costs a replay; this stops within 1%. */
    private static final int PRECISION_DIVISOR = 128;

    /** No pool counts in less than a page. */
    private static final long PAGE_BYTES = 4096;

    /** From here on limits are whole MiB, so that all the rows of a table have one unit. */
    private static final long WHOLE_MIB_FROM_BYTES = 16 << 20;

    /** One replay under a limit. */
    interface Probe {
        boolean fits(long limitBytes) throws IOException;
    }

    private LimitSearch() {}

    /** Returns a limit of whole units that a probe has passed, and gives up above {@code mostBytes}. */
    static long smallest(long peakLiveBytes, long peakHeldBytes, long mostBytes, Probe probe) throws IOException {
        long unit = unit(peakLiveBytes);
        long held = Math.max(unit, Units.roundUp(peakHeldBytes, unit));
        long tooSmall = 0;
        long enough = Math.min(held, Math.max(unit, Units.roundUp(peakLiveBytes, unit)));
        while (!probe.fits(enough)) {
            if (enough > mostBytes) {
                throw new IOException("The trace fits under no limit up to " + Units.formatBytes(enough) + ".");
            }
            tooSmall = enough;
            enough = enough < held ? held : 2 * enough;
        }
        // Most pools need just one of the two peaks, which the first try then shows.
        long limit = enough - step(enough, unit);
        while (limit > tooSmall) {
            if (probe.fits(limit)) {
                enough = limit;
            } else {
                tooSmall = limit;
            }
            limit = enough - Units.roundUp((enough - tooSmall + 1) / 2, step(enough, unit));
        }
        return enough;
    }

    /** A limit that the search has found, as it is typed. */
    static String setting(long limitBytes) {
        return limitBytes < WHOLE_MIB_FROM_BYTES || limitBytes % (1 << 20) != 0
                ? (limitBytes >> 10) + "k"
                : (limitBytes >> 20) + "m";
    }

    private static long unit(long peakLiveBytes) {
        return peakLiveBytes < WHOLE_MIB_FROM_BYTES ? PAGE_BYTES : 1 << 20;
    }

    private static long step(long bytes, long unit) {
        return Math.max(unit, Long.highestOneBit(bytes / PRECISION_DIVISOR));
    }
}
