package dev.quiver.pools.internal.heap.range;

import dev.quiver.internal.os.SystemCallException;
import dev.quiver.internal.text.Units;

/**
 * Puts idle pages under a span that would need new ones. Moving one takes a few microseconds, against some two hundred
 * to return it and have the kernel zero another. A page moves only while one thread alone can reach both of its places.
 */
final class PageMover {
    /** Pages that lay together stay together, so that the kernel can join their mappings again. */
    private static final int MOST_PAGES_AT_ONCE = 16;

    private final RegionTable table;

    PageMover(RegionTable table) {
        this.table = table;
    }

    /** Fills the absent pages that a committed span has to itself, as far as there are idle ones to be had. */
    void fill(Span span) throws SystemCallException {
        long pageBytes = span.region.pageBytes;
        // The next span will start in this one's last page, and by then that is shared and cannot be moved to.
        Span rest = table.detachRestOfPage(span);
        try {
            long ownEnd = rest == null ? span.end() / pageBytes * pageBytes : rest.end();
            for (Run absent : table.runsBelow(span, 1)) {
                fill(span, absent.within(Units.roundUp(span.offset, pageBytes), ownEnd));
            }
        } finally {
            if (rest != null) {
                rest.lost = span.lost;
                table.reattach(rest, pageBytes);
            }
        }
    }

    private void fill(Span span, Run absent) throws SystemCallException {
        long pageBytes = span.region.pageBytes;
        for (long offset = absent.offset(); offset < absent.end(); ) {
            Span idle = table.detachIdle(Math.min(absent.end() - offset, MOST_PAGES_AT_ONCE * pageBytes), Idle.MOVABLE);
            if (idle == null) {
                return;
            }
            try {
                for (long from = idle.offset; from < idle.end(); from += pageBytes, offset += pageBytes) {
                    if (!move(idle.region, from, span, offset)) {
                        return;
                    }
                }
            } finally {
                table.reattach(idle, pageBytes);
            }
        }
    }

    private boolean move(Region from, long fromOffset, Span to, long toOffset) throws SystemCallException {
        try {
            if (!to.region.extent.takePage(from.extent.address() + fromOffset, toOffset)) {
                return false;
            }
        } catch (SystemCallException e) {
            to.lost = true;
            throw e;
        }
        table.moved(from, fromOffset, to.region, toOffset);
        return true;
    }
}
