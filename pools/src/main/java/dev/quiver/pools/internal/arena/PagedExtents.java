package dev.quiver.pools.internal.arena;

import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.SystemCallException;
import dev.quiver.internal.text.Units;
import dev.quiver.pools.internal.Machine;
import dev.quiver.pools.internal.heap.range.Extent;
import dev.quiver.pools.internal.heap.range.ExtentSource;
import dev.quiver.pools.internal.heap.range.MappedExtent;
import dev.quiver.pools.internal.heap.range.Zone;
import dev.quiver.spi.PoolSettings;
import dev.quiver.spi.PoolSettings.Pages;
import org.jspecify.annotations.Nullable;

/** Large aligned mappings whose pages are backed, moved and returned one by one. Only backed pages take memory. */
final class PagedExtents implements ExtentSource {
    /** Most programs never need a second extent of this size, so all their ranges coalesce. */
    private static final long USUAL_BYTES = 1L << 30;

    /** Where addresses are scarce: as much as glibc takes for each of its arenas. */
    private static final long FRUGAL_BYTES = 64L << 20;

    /** Room for a reader's two bodies, and for the gap that bodies of varying size leave between them. */
    private static final long REQUESTS_PER_EXTENT = 4;

    /** Those of aarch64 with 16 KiB base pages. With 64 KiB they are 512 MiB, which the first buffer would take. */
    private static final long LARGEST_HUGE_PAGE_BYTES = 32L << 20;

    private final Machine machine;
    private final long pageBytes;
    private final long mostBytes;
    private final boolean frugal;
    private final boolean hugetlb;
    private final boolean transparent;
    private final boolean pretouches;

    private volatile boolean moves = true;

    PagedExtents(Machine machine, PoolSettings settings) {
        this.machine = machine;
        long limitBytes = settings.limitBytes();
        long hugeBytes = machine.transparentPageBytes();
        String whyNot = whyNoHugePages(machine, hugeBytes, limitBytes);
        boolean wantsHuge = settings.pages() != Pages.SMALL;
        transparent = wantsHuge && whyNot == null;
        pageBytes = Math.max(machine.basePageBytes(), transparent ? hugeBytes : ExtentSource.unitBytes(limitBytes));
        hugetlb = settings.pages() == Pages.HUGETLB && pageBytes % USUAL_UNIT_BYTES == 0;
        mostBytes = limitBytes / pageBytes * pageBytes;
        frugal = machine.limitsAddresses();
        pretouches = settings.pretouchMode() == PoolSettings.Pretouch.ALWAYS;

        if (wantsHuge && !hugetlb && whyNot != null) {
            machine.notice(whyNot + ", so Arena uses small pages.");
        }
    }

    @Override
    public boolean hasHugePages() {
        return transparent;
    }

    @Override
    public long unitBytes() {
        return pageBytes;
    }

    @Override
    public long costBytes(long bytes, boolean tight) {
        return Units.roundUp(bytes, pageBytes);
    }

    @Override
    public boolean opensEmpty() {
        return !hugetlb;
    }

    @Override
    public long setAsideBytes() {
        return hugetlb ? ProcFiles.freeHugetlbBytes() : 0;
    }

    @Override
    public Extent open(long bytes, long costBytes, Zone zone) throws SystemCallException {
        if (hugetlb) {
            try {
                // Of the exact size and returned whole, because the kernel sets every page aside when it maps them.
                return MappedExtent.ofHugetlb(machine, costBytes);
            } catch (SystemCallException e) {
                machine.notice("too few hugetlb pages are reserved (vm.nr_hugepages), so Arena uses "
                        + (transparent ? "transparent huge pages." : "small pages."));
            }
        }
        Extent extent = reserve(bytes, costBytes, zone);
        boolean committed = false;
        try {
            // Now, so that the kernel refuses an absurd size before the pool keeps books on it.
            extent.commit(0, costBytes);
            committed = true;
            return extent;
        } finally {
            if (!committed) {
                extent.close();
            }
        }
    }

    /** Whether an empty extent of that size keeps its addresses. */
    boolean keeps(long bytes) {
        return !frugal || bytes <= 2 * FRUGAL_BYTES;
    }

    @Override
    public boolean moves() {
        return moves && !hugetlb;
    }

    /** One refusal ends all moving: the kernel is too old for it, or short of mappings. */
    boolean move(long from, long to) throws SystemCallException {
        try {
            if (machine.move(from, to, pageBytes)) {
                return true;
            }
        } catch (SystemCallException e) {
            moves = false;
            throw e;
        }
        moves = false;
        return false;
    }

    private Extent reserve(long requestBytes, long costBytes, Zone zone) throws SystemCallException {
        // Where addresses are scarce, a whole number of such requests, so that equal ones leave none over.
        long frugalBytes = Units.roundUp(zone == Zone.LARGE ? FRUGAL_BYTES : FRUGAL_BYTES / 4, requestBytes);
        long wantedBytes =
                frugal ? Units.roundUp(frugalBytes, pageBytes) : Math.max(USUAL_BYTES, REQUESTS_PER_EXTENT * costBytes);
        long bytes = Math.max(costBytes, Math.min(wantedBytes, mostBytes));
        while (true) {
            try {
                return new ReservedExtent(this, machine, bytes, smallBytes(zone, bytes));
            } catch (SystemCallException e) {
                if (bytes == costBytes) {
                    throw e;
                }
                bytes = Math.max(costBytes, Units.roundUp(bytes / 4, pageBytes));
            }
        }
    }

    private long smallBytes(Zone zone, long bytes) {
        return zone == Zone.SPARSE ? bytes : zone == Zone.SMALL && !pretouches ? pageBytes : 0;
    }

    private static @Nullable String whyNoHugePages(Machine machine, long hugeBytes, long limitBytes) {
        if (hugeBytes > LARGEST_HUGE_PAGE_BYTES) {
            return "a huge page here is " + Units.formatBytes(hugeBytes) + ", too much for a first buffer to take";
        }
        return ExtentSource.divides(hugeBytes, limitBytes)
                ? machine.whyNoHugePages()
                : "quiver.limit is small and no multiple of " + Units.formatBytes(hugeBytes);
    }
}
