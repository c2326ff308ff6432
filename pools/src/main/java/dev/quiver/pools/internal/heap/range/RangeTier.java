package dev.quiver.pools.internal.heap.range;

import dev.quiver.internal.os.SystemCallException;
import dev.quiver.pools.internal.heap.base.Context;
import dev.quiver.pools.internal.heap.base.Holdings;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hands out spans and takes them back. No lock is held across a system call, so only the thread that needs one waits for it. */
public final class RangeTier {
    final ExtentSource source;
    final Context context;
    final RegionTable table;
    final Shrinker shrinker;
    final PageMover mover;

    public RangeTier(ExtentSource source, Context context) {
        this.source = source;
        this.context = context;
        table = new RegionTable(context.holdings());
        shrinker = new Shrinker(table, context);
        mover = new PageMover(table);
    }

    /** A span in memory that is held already, or null. */
    public @Nullable Span reuse(long bytes, Zone zone) {
        Span span = table.claimHeld(bytes, zoneFor(zone));
        if (span != null) {
            context.holdings().served(false);
        }
        return span;
    }

    /** A span, with new pages if it needs them; null if those would pass the limit. */
    public @Nullable Span place(long bytes, Zone zone, Pressure pressure) throws SystemCallException {
        return new Placement(this, bytes, zoneFor(zone), pressure, false).run();
    }

    /** A populated span whose pages are kept for good once it is released. They serve every zone. */
    public @Nullable Span placeReserve(long bytes) throws SystemCallException {
        return new Placement(this, bytes, Zone.LARGE, Pressure.NONE, true).run();
    }

    public boolean fitsReserve(long bytes) {
        return table.fitsReserve(bytes);
    }

    /** Makes no object and no system call. */
    public void release(Span span) {
        if (span.grant != null) {
            span.grant.end();
        }
        table.release(span, context.nanos());
    }

    /** Returns idle pages until they make up the bytes, and says how many they made. */
    public long returnIdle(long bytes) {
        return shrinker.returnPages(bytes, Idle.ALL_BUT_RESERVE);
    }

    /** Returns what has lain idle for that long, but for the reserve. */
    public void returnExpired(long idleNanos) {
        Idle expired = new Idle(false, false, idleNanos, context.nanos());
        shrinker.returnPages(Long.MAX_VALUE, expired);
        shrinker.returnGaps(
                Long.MAX_VALUE, Holdings.slackBytes(context.holdings().demandBytes()), expired);
        shrinker.returnEmptyExtents(false);
    }

    /** Returns up to those bytes from the free parts of pages in use, as long as more than {@code keptBytes} of them are left. */
    public void returnGaps(long bytes, long keptBytes) {
        shrinker.returnGaps(bytes, keptBytes, Idle.ALL_BUT_RESERVE);
    }

    /** For a closed pool: the reserve and the addresses go too. */
    public void returnAll() {
        shrinker.returnPages(Long.MAX_VALUE, Idle.ALL);
        shrinker.returnEmptyExtents(true);
    }

    /** Adds the start and the end of each extent. */
    public void addMappings(Map<Long, Long> ends) {
        for (Region region : table.regions(false)) {
            ends.put(region.extent.address(), region.extent.address() + region.extent.bytes());
        }
    }

    public void checkInvariants(long[] heldAndIdleBytes) {
        table.checkInvariants(heldAndIdleBytes);
    }

    private Zone zoneFor(Zone wanted) {
        return source.opensEmpty() ? wanted : Zone.LARGE;
    }
}
