package dev.quiver.internal.os;

import static dev.quiver.internal.os.KernelFiles.REAL;
import static dev.quiver.internal.os.KernelFiles.field;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.util.List;
import java.util.function.LongBinaryOperator;

/** What Linux says of memory in /proc and /sys. A figure that is not there reads as 0 unless said otherwise. */
public final class ProcFiles {
    private static final String STATUS = "/proc/self/status";
    private static final String THP = "/sys/kernel/mm/transparent_hugepage/";

    /** That of x86-64, and of aarch64 with 4 KiB pages. */
    private static final long USUAL_HUGE_PAGE_BYTES = 2L << 20;

    private ProcFiles() {}

    public static long residentBytes() {
        return withHugetlb("VmRSS");
    }

    public static long peakResidentBytes() {
        return withHugetlb("VmHWM");
    }

    /** The line that {@link Usage#ofStat} reads; empty for a process that has gone. */
    public static String stat(long pid) {
        return String.join(" ", REAL.lines("/proc/" + pid + "/stat"));
    }

    /** A line of /proc/meminfo such as {@code HugePages_Free}; in bytes where it is a size. */
    public static long meminfo(String name) {
        return field(REAL.lines("/proc/meminfo"), name, 0);
    }

    /** In the reserved pages of 2 MiB that no mapping has taken, whatever the machine's default size is. */
    public static long freeHugetlbBytes() {
        String folder = "/sys/kernel/mm/hugepages/hugepages-2048kB/";
        return (REAL.number(folder + "free_hugepages", 0) - REAL.number(folder + "resv_hugepages", 0))
                * USUAL_HUGE_PAGE_BYTES;
    }

    /** How many mappings a process may have; {@link Long#MAX_VALUE} where the system does not say. */
    public static long mostMappings() {
        return REAL.number("/proc/sys/vm/max_map_count", Long.MAX_VALUE);
    }

    /** How many it has. */
    static long mappings() {
        return REAL.lines("/proc/self/maps").size();
    }

    /** The size of the system's base pages, on any system. */
    public static long basePageBytes() {
        return RawMemory.pageBytes();
    }

    /** 512 MiB on aarch64 with 64 KiB base pages; 2 MiB where the kernel does not say. */
    public static long transparentHugePageBytes() {
        return transparentHugePageBytes(REAL);
    }

    static long transparentHugePageBytes(KernelFiles files) {
        return files.number(THP + "hpage_pmd_size", USUAL_HUGE_PAGE_BYTES);
    }

    /**
     * For pages of {@link #transparentHugePageBytes()}: {@code always}, {@code madvise} or {@code never}; {@code
     * unsupported} where the kernel has no such pages.
     */
    public static String transparentHugePageMode() {
        return transparentHugePageMode(REAL);
    }

    static String transparentHugePageMode(KernelFiles files) {
        String kibibytes = Long.toString(transparentHugePageBytes(files) >> 10);
        String mode = selected(files.lines(String.join("", THP, "hugepages-", kibibytes, "kB/enabled")));
        return mode.equals("unsupported") || mode.equals("inherit") ? selected(files.lines(THP + "enabled")) : mode;
    }

    /** Whether a parent process has switched transparent huge pages off for this one. */
    public static boolean transparentHugePagesOffForProcess() {
        return REAL.lines(STATUS).contains("THP_enabled:\t0");
    }

    /** The tightest memory limit of this process's cgroups; {@link Long#MAX_VALUE} for none. */
    public static long containerLimitBytes() {
        return AvailableMemory.ofThisProcess().containerLimitBytes();
    }

    /** The most that this process could still get, swap aside; {@link Long#MAX_VALUE} where that is unknown. */
    public static long availableBytes() {
        return AvailableMemory.ofThisProcess().bytesWithoutSwap();
    }

    /** The bytes in huge pages, of either kind. */
    public static long hugePageBytes() {
        return hugePageBytesWithin((start, end) -> Long.MAX_VALUE);
    }

    /**
     * The bytes in huge pages, counting of each mapping at most what {@code ownBytes} gives for its start and end. The
     * kernel walks every page table of the process to answer, the heap's too.
     */
    public static long hugePageBytesWithin(LongBinaryOperator ownBytes) {
        long bytes = 0;
        long mostBytes = 0;
        try (BufferedReader smaps = new BufferedReader(new FileReader("/proc/self/smaps", ISO_8859_1))) {
            for (String line = smaps.readLine(); line != null; line = smaps.readLine()) {
                // Fields start with a capital letter, and mappings with an address in lower-case hexadecimal.
                if (!Character.isUpperCase(line.charAt(0))) {
                    int dash = line.indexOf('-');
                    mostBytes = ownBytes.applyAsLong(
                            Long.parseUnsignedLong(line, 0, dash, 16),
                            Long.parseUnsignedLong(line, dash + 1, line.indexOf(' '), 16));
                } else if (line.startsWith("AnonHugePages:") || line.startsWith("Private_Hugetlb:")) {
                    bytes += Math.min(mostBytes, KernelFiles.parse(line.substring(line.indexOf(':') + 1), 0));
                }
            }
        } catch (IOException e) {
            return 0;
        }
        return bytes;
    }

    private static long withHugetlb(String name) {
        List<String> status = REAL.lines(STATUS);
        return field(status, name, 0) + field(status, "HugetlbPages", 0);
    }

    private static String selected(List<String> lines) {
        for (String line : lines) {
            return line.substring(line.indexOf('[') + 1, line.indexOf(']'));
        }
        return "unsupported";
    }
}
