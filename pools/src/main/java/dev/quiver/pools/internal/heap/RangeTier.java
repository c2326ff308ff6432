package dev.quiver.pools.internal.heap;

import static dev.quiver.pools.internal.heap.Invariants.check;

import dev.quiver.internal.os.SystemCallException;
import dev.quiver.pools.internal.Machine;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Hands out spans, and grows and shrinks the memory behind them.
 *
 * <p>Held bytes change only under {@code resizing}, so a check against the limit stays true until it is acted on, and a
 * thread at the limit waits for a purge that is under way instead of failing. Threads that reuse backed memory never
 * take that lock. Populating, the slow part, happens outside it.
 */
final class RangeTier {
    /** Below this, page rounding is most of what is held, and purging would only cause faults. */
    private static final long LEAST_CEILING_BYTES = 4L << 20;

    private final RegionTable table = new RegionTable();

    /** A monitor, like every lock here: on JDK 21 pinned virtual threads can deadlock on other kinds. */
    private final Object resizing = new Object();

    private final AtomicLong growths = new AtomicLong();
    private final ExtentSource source;
    private final Machine machine;
    private final LongSupplier clockNanos;
    private final long limitBytes;
    private long peakClaimedBytes;

    RangeTier(ExtentSource source, Machine machine, LongSupplier clockNanos, long limitBytes) {
        this.source = source;
        this.machine = machine;
        this.clockNanos = clockNanos;
        this.limitBytes = limitBytes;
    }

    /** A span in memory that is already held, or null. */
    @Nullable
    Span reuse(long bytes) {
        return table.claimLowest(bytes, true);
    }

    /**
     * A span, with new pages if it needs them; null if those would pass the limit.
     *
     * @param tight whether to search for the cheapest place, and to give up reserved pages if that makes room
     */
    @Nullable
    Span grow(long bytes, boolean tight, boolean populate) throws SystemCallException {
        Span span;
        List<Span> newPages;
        synchronized (resizing) {
            span = place(bytes, tight, populate);
            if (span == null) {
                return null;
            }
            newPages = table.back(span);
        }
        if (populate) {
            populate(span, newPages);
        }
        if (!newPages.isEmpty()) {
            growths.incrementAndGet();
        }
        return span;
    }

    void release(Span span) {
        table.release(span, clockNanos.getAsLong());
    }

    /** Releases the span, and keeps its pages for good. */
    void releaseAsReserve(Span span) {
        table.reserve(span);
        release(span);
        growths.decrementAndGet();
    }

    void returnIdle(Idle idle) {
        synchronized (resizing) {
            shrinkTo(0, idle);
            for (Region region : table.emptyRegions()) {
                if (giveBack(new Span(region, 0, region.extent.bytes()), true)) {
                    table.remove(region);
                }
            }
        }
    }

    long heldBytes() {
        return table.heldBytes();
    }

    long peakHeldBytes() {
        return table.peakHeldBytes();
    }

    /** How many spans needed new pages. */
    long growths() {
        return growths.get();
    }

    long hugePageBytes() {
        List<Extent> extents = table.extents();
        return extents.isEmpty()
                ? 0
                : machine.hugePageBytes(start -> extents.stream()
                        .anyMatch(extent -> start >= extent.address() && start < extent.address() + extent.bytes()));
    }

    void checkInvariants() {
        synchronized (resizing) {
            table.checkInvariants();
            check(table.heldBytes() <= limitBytes, "held bytes are within the limit");
        }
    }

    private @Nullable Span place(long bytes, boolean tight, boolean populate) throws SystemCallException {
        long newExtentBytes = source.costBytes(bytes, tight);
        Span span = tight ? table.claimCheapest(bytes, newExtentBytes) : table.claimLowest(bytes, false);
        long costBytes = span == null ? newExtentBytes : table.unbackedBytes(span);
        long peakBytes = Math.max(peakClaimedBytes, table.claimedBytes() + (span == null ? bytes : 0));
        // Idle pages that did not suit this request go before the pool grows past 1.5 times what it has ever needed.
        long ceilingBytes = Math.max(peakBytes + peakBytes / 2, LEAST_CEILING_BYTES);
        shrinkTo(Math.min(limitBytes, ceilingBytes) - costBytes, Idle.ALL_BUT_RESERVE);
        long roomBytes = limitBytes - costBytes;
        if (tight && table.heldBytes() - table.idleBytes() <= roomBytes) {
            shrinkTo(roomBytes, Idle.ALL);
        }
        Span placed = null;
        try {
            if (table.heldBytes() <= roomBytes) {
                if (populate) {
                    machine.checkAvailable(costBytes - source.setAsideBytes());
                }
                placed = span == null ? table.claimInNew(source.open(newExtentBytes), bytes) : span;
                peakClaimedBytes = peakBytes;
            }
            return placed;
        } finally {
            if (placed == null && span != null) {
                release(span);
            }
        }
    }

    private void populate(Span span, List<Span> newPages) throws SystemCallException {
        try {
            for (Span run : newPages) {
                run.region().extent.populate(run.offset(), run.bytes());
            }
        } catch (SystemCallException e) {
            release(span);
            returnIdle(Idle.ALL_BUT_RESERVE);
            throw e;
        }
    }

    private void shrinkTo(long targetBytes, Idle idle) {
        for (Span run : table.detachIdle(table.heldBytes() - targetBytes, idle)) {
            table.reattach(run, giveBack(run, run.region().returnsWhole()));
        }
    }

    /** Memory that the system does not take back stays held and usable, and is offered again later. */
    private boolean giveBack(Span run, boolean wholeExtent) {
        try {
            if (wholeExtent) {
                run.region().extent.close();
            } else {
                run.region().extent.purge(run.offset(), run.bytes());
            }
            return true;
        } catch (SystemCallException e) {
            machine.notice("idle memory could not be returned (" + e.getMessage() + "), so the pool keeps it.");
            return false;
        }
    }
}
