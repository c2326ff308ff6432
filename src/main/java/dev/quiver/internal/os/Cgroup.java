package dev.quiver.internal.os;

import static dev.quiver.internal.os.KernelFiles.field;

import java.util.ArrayList;
import java.util.List;

/**
 * One of the memory cgroups that enclose this process. Its files are read at each call, since a container can be
 * resized while it runs.
 *
 * @param unified whether it is of version 2
 * @param innermost whether the process is directly in it
 */
record Cgroup(KernelFiles files, String folder, boolean unified, boolean innermost) {
    static final long NO_LIMIT = Long.MAX_VALUE;

    /** Version 1 writes "no limit" as a number just below 2^63. */
    private static final long NO_REAL_LIMIT_BYTES = 1L << 62;

    /** The process's own first, then its ancestors as far as they are mounted and bind it. */
    static List<Cgroup> enclosing(KernelFiles files) {
        List<Cgroup> found = List.of();
        for (String line : files.lines("/proc/self/cgroup")) {
            String[] idControllersPath = line.split(":", 3);
            if (idControllersPath.length < 3) {
                continue;
            }
            if (namesMemory(idControllersPath[1])) {
                // Where both versions are mounted, the controller is in only one of them.
                return mounted(files, idControllersPath[2], false);
            }
            if (idControllersPath[1].isEmpty()) {
                found = mounted(files, idControllersPath[2], true);
            }
        }
        return found;
    }

    long limitBytes() {
        if (unified) {
            return limit("memory.max");
        }
        long own = limit("memory.limit_in_bytes");
        // A container sees no cgroup above its own, but version 1 tells it the tightest limit up there.
        return innermost ? Math.min(own, real(field(stat(), "hierarchical_memory_limit", NO_LIMIT))) : own;
    }

    /** What could still be charged to it without swapping. */
    long memoryRoomBytes() {
        return room(limitBytes(), unified ? "memory.current" : "memory.usage_in_bytes");
    }

    /** What could still be charged to memory and swap together, which only version 1 limits. */
    long combinedRoomBytes() {
        return unified ? NO_LIMIT : room(limit("memory.memsw.limit_in_bytes"), "memory.memsw.usage_in_bytes");
    }

    /** What it could still put in swap, which only version 2 limits. */
    long swapRoomBytes() {
        long limit = unified ? limit("memory.swap.max") : NO_LIMIT;
        return limit == NO_LIMIT ? limit : Math.max(0, limit - number("memory.swap.current", 0));
    }

    /** With a swappiness of 0, a cgroup at its limit kills instead. */
    boolean swapsAtItsLimit() {
        return (unified ? files.number("/proc/sys/vm/swappiness", 1) : number("memory.swappiness", 1)) != 0;
    }

    private long room(long limitBytes, String usageFile) {
        return limitBytes == NO_LIMIT
                ? NO_LIMIT
                : Math.max(0, limitBytes - Math.max(0, number(usageFile, 0) - reclaimableBytes()));
    }

    /**
     * The file lists, not "file" or "cache": those include shared memory, such as ZGC's heap, which cannot be dropped.
     * Version 1 does not say how much kernel memory is cache, but where there is much, nearly all of it is.
     */
    private long reclaimableBytes() {
        List<String> stat = stat();
        return unified
                ? field(stat, "active_file", 0) + field(stat, "inactive_file", 0) + field(stat, "slab_reclaimable", 0)
                : field(stat, "total_active_file", 0)
                        + field(stat, "total_inactive_file", 0)
                        + number("memory.kmem.usage_in_bytes", 0);
    }

    private List<String> stat() {
        return files.lines(folder.concat("/memory.stat"));
    }

    private long limit(String file) {
        return real(number(file, NO_LIMIT));
    }

    private long number(String file, long otherwise) {
        return files.number(String.join("/", folder, file), otherwise);
    }

    private static long real(long limitBytes) {
        return limitBytes > NO_REAL_LIMIT_BYTES ? NO_LIMIT : limitBytes;
    }

    private static List<Cgroup> mounted(KernelFiles files, String path, boolean unified) {
        String top = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
        String below = path;
        for (String line : files.lines("/proc/self/mountinfo")) {
            // "36 32 0:33 ROOT MOUNT_POINT options [tags] - TYPE source CONTROLLERS"
            int dash = line.indexOf(" - cgroup");
            if (dash >= 0 && (unified ? line.startsWith(" - cgroup2 ", dash) : namesMemory(lastWord(line)))) {
                String[] fields = line.split(" ", -1);
                String root = fields[3].equals("/") ? "" : unescape(fields[3]);
                if (path.concat("/").startsWith(root.concat("/"))) {
                    top = unescape(fields[4]);
                    below = path.substring(root.length());
                }
            }
        }
        List<Cgroup> groups = new ArrayList<>();
        for (int end = below.equals("/") ? 0 : below.length(); end >= 0; end = below.lastIndexOf('/', end - 1)) {
            Cgroup group = new Cgroup(files, top.concat(below.substring(0, end)), unified, groups.isEmpty());
            if (!group.innermost && !unified && group.number("memory.use_hierarchy", 1) == 0) {
                break;
            }
            groups.add(group);
        }
        return groups;
    }

    private static boolean namesMemory(String controllers) {
        return List.of(controllers.split(",")).contains("memory");
    }

    private static String lastWord(String line) {
        return line.substring(line.lastIndexOf(' ') + 1);
    }

    /** systemd puts backslashes in the names of its cgroups. */
    private static String unescape(String path) {
        return path.replace("\\040", " ").replace("\\134", "\\");
    }
}
