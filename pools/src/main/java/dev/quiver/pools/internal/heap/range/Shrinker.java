package dev.quiver.pools.internal.heap.range;

import dev.quiver.internal.os.SystemCallException;
import dev.quiver.internal.text.Units;
import dev.quiver.pools.internal.Machine;
import dev.quiver.pools.internal.heap.base.Context;
import dev.quiver.pools.internal.heap.base.Holdings;
import java.util.List;

/**
 * Returns idle memory to the system. It works a slice at a time and holds no lock meanwhile, so other threads go on
 * using the rest. Memory that the system does not take back stays held and usable, and is offered again later.
 */
final class Shrinker {
    /** A huge page that is split stays slower until all of it is free, so it must give up this part of itself. */
    private static final long LEAST_GAP_SHARE = 4;

    private final RegionTable table;
    private final Machine machine;
    private final Holdings holdings;

    Shrinker(RegionTable table, Context context) {
        this.table = table;
        machine = context.machine();
        holdings = context.holdings();
    }

    /** Returns such pages until they make up the bytes, and says how many they made. */
    long returnPages(long mostBytes, Idle which) {
        // Other threads could go on freeing for ever.
        long wantedBytes = Math.min(mostBytes, holdings.idleBytes());
        long returnedBytes = 0;
        try {
            while (returnedBytes < wantedBytes) {
                Span run = table.detachIdle(Math.min(Machine.PURGE_SLICE_BYTES, wantedBytes - returnedBytes), which);
                if (run == null) {
                    break;
                }
                returnedBytes += giveBack(run);
            }
        } catch (SystemCallException e) {
            machine.noticeKept(e);
        }
        return returnedBytes;
    }

    /**
     * Returns the free parts of such pages as are still in use, up to those bytes.
     *
     * @param keptBytes how much of all gaps may stay; with 0 even the smallest go
     */
    void returnGaps(long mostBytes, long keptBytes, Idle which) {
        List<Region> regions = table.regions(true);
        long wantedBytes = -keptBytes;
        for (Region region : regions) {
            wantedBytes += table.gapBytes(region);
        }
        wantedBytes = Math.min(wantedBytes, mostBytes);
        try {
            for (Region region : regions) {
                long leastBytes = keptBytes == 0 ? 1 : region.pageBytes / LEAST_GAP_SHARE;
                for (int page = 0; wantedBytes > 0; page++) {
                    Span[] gaps = table.detachGaps(region, page, leastBytes, which);
                    if (gaps.length == 0) {
                        break;
                    }
                    page = (int) (gaps[0].offset / region.pageBytes);
                    long returnedBytes = giveBack(region, gaps);
                    if (returnedBytes == 0 && keptBytes > 0) {
                        // Mappings are scarce, and the next page would fare no better.
                        break;
                    }
                    wantedBytes -= returnedBytes;
                }
            }
        } catch (SystemCallException e) {
            machine.noticeKept(e);
        }
    }

    /** Retires the extents that hold nothing; with {@code close}, gives up their addresses too. */
    void returnEmptyExtents(boolean close) {
        try {
            for (Region region : table.regions(true)) {
                Span whole = table.detachIfEmpty(region);
                if (whole != null) {
                    retire(whole, close);
                }
            }
        } catch (SystemCallException e) {
            machine.noticeKept(e);
        }
    }

    private void retire(Span whole, boolean close) throws SystemCallException {
        boolean closed = false;
        try {
            if (close || !whole.region.extent.retire()) {
                whole.region.extent.close();
                closed = true;
            }
        } finally {
            if (closed) {
                table.remove(whole);
            } else {
                table.reattach(whole, 0);
            }
        }
    }

    private long giveBack(Span run) throws SystemCallException {
        Extent extent = run.region.extent;
        boolean whole;
        try {
            whole = extent.returnsWhole();
            if (whole) {
                extent.close();
            } else {
                extent.purge(run.offset, run.bytes);
            }
        } catch (SystemCallException | RuntimeException | Error e) {
            table.reattach(run, run.region.pageBytes);
            throw e;
        }
        return whole ? table.remove(run) : table.reattach(run, 0);
    }

    /** The gaps are all of one page. */
    private long giveBack(Region region, Span[] gaps) throws SystemCallException {
        long leftBytes = region.pageBytes;
        long returnedBytes = 0;
        try {
            long unitBytes = machine.basePageBytes();
            if (region.extent.split(gaps[0].offset)) {
                for (Span gap : gaps) {
                    long start = Units.roundUp(gap.offset, unitBytes);
                    long bytes = Math.max(0, gap.end() / unitBytes * unitBytes - start);
                    region.extent.purge(start, bytes);
                    leftBytes -= bytes;
                }
            }
        } finally {
            for (Span gap : gaps) {
                returnedBytes += table.reattach(gap, leftBytes);
            }
        }
        return returnedBytes;
    }
}
