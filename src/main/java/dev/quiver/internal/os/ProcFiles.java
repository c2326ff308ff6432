package dev.quiver.internal.os;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongPredicate;

/** What Linux says of memory in /proc and /sys. A figure that is not there reads as 0 unless said otherwise. */
public final class ProcFiles {
    private static final String STATUS = "/proc/self/status";
    private static final String MEMINFO = "/proc/meminfo";
    private static final String THP = "/sys/kernel/mm/transparent_hugepage/";

    /** Version 1 of cgroups writes "no limit" as a number just below 2^63. */
    private static final long NO_REAL_LIMIT_BYTES = 1L << 62;

    private ProcFiles() {}

    public static long residentBytes() {
        return field(STATUS, "VmRSS:") + field(STATUS, "HugetlbPages:");
    }

    public static long peakResidentBytes() {
        return field(STATUS, "VmHWM:") + field(STATUS, "HugetlbPages:");
    }

    /** A line of /proc/meminfo such as {@code HugePages_Free}; in bytes where it is a size. */
    public static long meminfo(String name) {
        return field(MEMINFO, name + ":");
    }

    /** {@code always}, {@code madvise} or {@code never}; {@code unsupported} where the kernel has no such pages. */
    public static String transparentHugePageMode() {
        String mode = selected(THP + "hugepages-2048kB/enabled");
        return mode.equals("unsupported") || mode.equals("inherit") ? selected(THP + "enabled") : mode;
    }

    /** Whether a parent process has switched transparent huge pages off for this one. */
    public static boolean transparentHugePagesOffForProcess() {
        return lines(STATUS).contains("THP_enabled:\t0");
    }

    /** The tightest memory limit of this process's cgroups; {@link Long#MAX_VALUE} for none. */
    public static long containerLimitBytes() {
        long limit = Long.MAX_VALUE;
        for (String line : lines("/proc/self/cgroup")) {
            String[] idControllersPath = line.split(":", 3);
            boolean unified = idControllersPath[1].isEmpty();
            if (unified || idControllersPath[1].contains("memory")) {
                for (Path group = Path.of(idControllersPath[2]); group != null; group = group.getParent()) {
                    for (String value : lines(
                            unified
                                    ? "/sys/fs/cgroup" + group + "/memory.max"
                                    : "/sys/fs/cgroup/memory" + group + "/memory.limit_in_bytes")) {
                        limit = value.equals("max") ? limit : Math.min(limit, Long.parseLong(value));
                    }
                }
            }
        }
        return limit > NO_REAL_LIMIT_BYTES ? Long.MAX_VALUE : limit;
    }

    /** The most that this process could still get, swap aside; {@link Long#MAX_VALUE} where that is unknown. */
    public static long availableBytes() {
        long machine = meminfo("MemAvailable");
        return machine == 0
                ? Long.MAX_VALUE
                : Math.max(0, Math.min(machine, containerLimitBytes() - field(STATUS, "RssAnon:")));
    }

    /** The bytes in huge pages, of either kind, of the mappings whose first address {@code starts} accepts. */
    public static long hugePageBytes(LongPredicate starts) {
        long bytes = 0;
        boolean counted = false;
        for (String line : lines("/proc/self/smaps")) {
            // Fields start with a capital letter, and mappings with an address in lower-case hexadecimal.
            if (!Character.isUpperCase(line.charAt(0))) {
                counted = starts.test(Long.parseUnsignedLong(line, 0, line.indexOf('-'), 16));
            } else if (counted && (line.startsWith("AnonHugePages:") || line.startsWith("Private_Hugetlb:"))) {
                bytes += value(line);
            }
        }
        return bytes;
    }

    private static String selected(String file) {
        for (String line : lines(file)) {
            return line.substring(line.indexOf('[') + 1, line.indexOf(']'));
        }
        return "unsupported";
    }

    private static long field(String file, String name) {
        for (String line : lines(file)) {
            if (line.startsWith(name)) {
                return value(line);
            }
        }
        return 0;
    }

    private static long value(String line) {
        String text = line.substring(line.indexOf(':') + 1).strip();
        return text.endsWith(" kB") ? Long.parseLong(text, 0, text.length() - 3, 10) * 1024 : Long.parseLong(text);
    }

    private static List<String> lines(String file) {
        try {
            return Files.readAllLines(Path.of(file), ISO_8859_1);
        } catch (IOException e) {
            return List.of();
        }
    }
}
