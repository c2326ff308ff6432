package dev.quiver.pools.internal.heap.range;

import dev.quiver.internal.os.SystemCallException;
import dev.quiver.internal.text.Units;
import dev.quiver.pools.internal.PendingGrowth.Grant;
import dev.quiver.pools.internal.heap.base.Context;
import dev.quiver.pools.internal.heap.base.Holdings;
import dev.quiver.spi.PoolSettings.Pretouch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One request for a span that may need new pages. It takes the cheapest means first: it moves idle pages there, has
 * those returned that it could not use, and only then takes new ones, if the limit and the system allow. Whatever stops
 * it, it gives back what it had taken.
 */
final class Placement {
    private final RangeTier tier;
    private final RegionTable table;
    private final ExtentSource source;
    private final Context context;
    private final Holdings holdings;
    private final long bytes;
    private final Zone zone;
    private final Pressure pressure;
    private final boolean tight;
    private final boolean forReserve;
    private final Grant grant = new Grant();
    private @Nullable Span claimed;

    /** Whether only the span's own bytes are held, and not all of the pages at its ends. */
    private boolean exact;

    private List<Run> newPages = List.of();

    Placement(RangeTier tier, long bytes, Zone zone, Pressure pressure, boolean forReserve) {
        this.tier = tier;
        table = tier.table;
        source = tier.source;
        context = tier.context;
        holdings = context.holdings();
        this.bytes = bytes;
        this.zone = zone;
        this.pressure = pressure;
        tight = pressure != Pressure.NONE;
        this.forReserve = forReserve;
    }

    /** Null if the new pages would pass the limit. */
    @Nullable
    Span run() throws SystemCallException {
        boolean done = false;
        try {
            Span span = place();
            if (span == null) {
                return null;
            }
            populate(span);
            holdings.served(!newPages.isEmpty() && !forReserve);
            done = true;
            return span;
        } finally {
            if (!done) {
                grant.end();
                if (claimed != null) {
                    table.release(claimed, context.nanos());
                }
            }
        }
    }

    /** A span whose pages are held. */
    private @Nullable Span place() throws SystemCallException {
        long costBytes = source.costBytes(bytes, tight);
        claimed = tight ? table.claimCheapest(bytes, costBytes) : table.claimLowest(bytes, zone);
        if (claimed != null) {
            return back(claimed);
        }
        if (bytes > holdings.cap.limitBytes() - holdings.demandBytes()) {
            return null;
        }
        if (tight) {
            // None of them had room, and their addresses may be just what is short.
            tier.shrinker.returnEmptyExtents(true);
        }
        if (!source.opensEmpty()) {
            return openHeld(costBytes);
        }
        if (context.checksFreeMemory()) {
            context.machine().checkAvailable(costBytes - holdings.idleBytes());
        }
        return back(open(costBytes, false));
    }

    private @Nullable Span openHeld(long costBytes) throws SystemCallException {
        makeRoom(costBytes);
        tier.shrinker.returnPages(costBytes - source.roomBytes(costBytes), Idle.ALL_BUT_RESERVE);
        if ((!tight && !forReserve && costBytes > source.roomBytes(costBytes)) || !holdings.cap.tryTake(costBytes)) {
            return null;
        }
        holdings.beginTransit();
        try {
            context.admit(grant, costBytes - source.setAsideBytes());
            Span span = open(costBytes, true);
            newPages = List.of(new Run(span.region, 0, costBytes));
            return span;
        } finally {
            holdings.cap.giveBack(claimed == null ? costBytes : 0);
            holdings.endTransit();
        }
    }

    private Span open(long costBytes, boolean charged) throws SystemCallException {
        Extent extent = source.open(bytes, costBytes, zone);
        try {
            // Of threads that all found no room, only the first needs its addresses.
            claimed = charged || tight ? null : table.claimLowest(bytes, zone);
            if (claimed == null) {
                claimed = table.claimInNew(extent, zone, bytes, forReserve, charged);
            }
            return claimed;
        } finally {
            if (claimed == null || claimed.region.extent != extent) {
                extent.close();
            }
        }
    }

    private @Nullable Span back(Span span) throws SystemCallException {
        Extent extent = span.region.extent;
        extent.commit(span.offset, span.bytes);
        exact = pressure == Pressure.EXACT && splitAt(span, span.offset) && splitAt(span, span.end());
        if (!tight && extent.moves() && holdings.surplusBytes(table.costBytes(span, false), true) > 0) {
            tier.mover.fill(span);
        }
        long costBytes = table.costBytes(span, exact);
        if (costBytes > 0) {
            newPages = table.runsBelow(span, span.region.pageBytes);
            makeRoom(costBytes);
            context.admit(grant, costBytes);
        }
        return table.tryHold(span, exact, context.nanos()) ? span : null;
    }

    private static boolean splitAt(Span span, long offset) {
        return offset % span.region.pageBytes == 0 || span.region.extent.split(offset);
    }

    private void makeRoom(long costBytes) {
        context.makeRoom().accept(costBytes);
        long lackingBytes = costBytes - holdings.cap.roomBytes();
        if (tight && lackingBytes <= holdings.idleBytes()) {
            tier.shrinker.returnPages(lackingBytes, Idle.ALL);
        }
    }

    /** A small span is written whole, and a large one at least at its start. The rest comes in when touched. */
    private void populate(Span span) throws SystemCallException {
        Extent extent = span.region.extent;
        boolean always = forReserve || context.pretouch() == Pretouch.ALWAYS;
        boolean wholly = always || (bytes <= ExtentSource.USUAL_UNIT_BYTES && extent.isUsual(span.offset));
        long unitBytes = exact ? context.machine().basePageBytes() : span.region.pageBytes;
        long from = span.offset / unitBytes * unitBytes;
        long to = Units.roundUp(wholly ? span.end() : span.offset + 1, unitBytes);
        boolean populates = always
                || (context.pretouch() == Pretouch.AUTO
                        && (wholly || (!extent.returnsWhole() && extent.isUsual(span.offset))));
        grant.locate(span.address(), bytes);
        for (Run run : newPages) {
            Run sure = run.within(from, to);
            if (populates && sure.bytes() > 0) {
                extent.populate(sure.offset(), sure.bytes());
            }
        }
        if (wholly || newPages.isEmpty()) {
            grant.end();
        } else {
            grant.handOut(context.nanos());
            span.grant = grant;
        }
    }
}
