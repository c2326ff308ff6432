package dev.quiver.pools.internal.arena;

import dev.quiver.internal.Units;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.SystemCallException;
import dev.quiver.pools.internal.Machine;
import dev.quiver.pools.internal.heap.Extent;
import dev.quiver.pools.internal.heap.ExtentSource;
import dev.quiver.pools.internal.heap.MappedExtent;
import dev.quiver.spi.PoolSettings;
import dev.quiver.spi.PoolSettings.Pages;

/** Large aligned mappings whose pages are backed and returned one by one. Only backed pages take memory. */
final class PagedExtents implements ExtentSource {
    /** 1 GiB of addresses in huge pages: most programs never need a second extent, so all their ranges coalesce. */
    private static final long LEAST_PAGES = 512;

    /** Room for a reader's two bodies, and for the gap that bodies of varying size leave between them. */
    private static final long REQUESTS_PER_EXTENT = 4;

    private final Machine machine;
    private final long pageBytes;
    private final boolean hugetlb;
    private final boolean transparent;

    PagedExtents(Machine machine, PoolSettings settings) {
        this.machine = machine;
        pageBytes = ExtentSource.unitBytes(settings.limitBytes());
        boolean wantsHuge = settings.pages() != Pages.SMALL;
        String whyNot = pageBytes == HUGE_PAGE_BYTES
                ? machine.whyNoHugePages()
                : "quiver.limit is small and no multiple of 2 MiB";
        hugetlb = settings.pages() == Pages.HUGETLB && pageBytes == HUGE_PAGE_BYTES;
        transparent = wantsHuge && whyNot == null;
        if (wantsHuge && !hugetlb && whyNot != null) {
            machine.notice(whyNot + ", so Arena uses small pages.");
        }
    }

    @Override
    public long costBytes(long bytes, boolean tight) {
        return Units.roundUp(bytes, pageBytes);
    }

    @Override
    public long setAsideBytes() {
        return hugetlb ? ProcFiles.meminfo("HugePages_Free") * HUGE_PAGE_BYTES : 0;
    }

    @Override
    public Extent open(long costBytes) throws SystemCallException {
        if (hugetlb) {
            try {
                // Of the exact size and returned whole, because the kernel sets every page aside when it maps them.
                long mapping = machine.mapHugetlb(costBytes);
                return new MappedExtent(machine, mapping, costBytes, mapping, costBytes, costBytes);
            } catch (SystemCallException e) {
                machine.notice("too few hugetlb pages are reserved (vm.nr_hugepages), so Arena uses "
                        + (transparent ? "transparent huge pages." : "small pages."));
            }
        }
        long bytes = Math.max(LEAST_PAGES * pageBytes, REQUESTS_PER_EXTENT * costBytes);
        while (true) {
            try {
                return map(bytes);
            } catch (SystemCallException e) {
                if (bytes == costBytes) {
                    throw e;
                }
                // Addresses can be short too: under ulimit -v, strict overcommit, or on a small machine.
                bytes = Math.max(costBytes, Units.roundUp(bytes / 4, pageBytes));
            }
        }
    }

    /** Only aligned spans become huge, and the advice must come before the first touch. */
    private Extent map(long bytes) throws SystemCallException {
        long mappedBytes = bytes + pageBytes;
        long mapping = machine.map(mappedBytes);
        long address = Units.roundUp(mapping, pageBytes);
        try {
            machine.advise(address, bytes, transparent);
        } catch (SystemCallException e) {
            if (transparent) {
                machine.notice("the kernel refused huge pages (" + e.getMessage() + "), so Arena uses small pages.");
            }
        }
        return new MappedExtent(machine, mapping, mappedBytes, address, bytes, pageBytes);
    }
}
