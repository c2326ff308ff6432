package dev.quiver.bench.doctor;

import static dev.quiver.internal.text.Units.formatBytes;

import dev.quiver.SettingsException;
import dev.quiver.bench.measure.Peer;
import dev.quiver.internal.settings.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Judges facts about a machine. It reads none itself, so that tests can describe any machine. */
final class Checks {
    private static final int OLDEST_JDK = 17;
    private static final int NEWEST_JDK = 25;

    /** From this JDK on, loading JNA's library prints a warning. */
    private static final int NATIVE_WARNING_JDK = 24;

    /** From this JDK on, Netty avoids Unsafe, without which Arrow's Netty manager fails. */
    private static final int NETTY_AVOIDS_UNSAFE_JDK = 25;

    private static final String ENABLE_HUGE_PAGES =
            "As root: echo madvise > /sys/kernel/mm/transparent_hugepage/enabled (in a container, on its host).";

    private Checks() {}

    static Finding jdk(int feature, String description) {
        return feature <= NEWEST_JDK
                ? Finding.ok("JDK", description)
                : Finding.note(
                        "JDK",
                        description,
                        "Quiver is tested on JDK " + OLDEST_JDK + " to " + NEWEST_JDK + ". If it fails, use those.");
    }

    /** A jar's manifest gives Quiver itself what it needs, so this is about programs that get the same flags. */
    static Finding flags(int feature, List<String> given) {
        String seen = given.isEmpty() ? "none" : String.join(" ", given);
        if (seen.contains("sun-misc-unsafe-memory-access=deny") || seen.contains("unsafe.memory.access=deny")) {
            return Finding.problem("JVM flags", seen, "Arrow needs Unsafe: use --sun-misc-unsafe-memory-access=allow.");
        }
        if (seen.contains("illegal-native-access=deny") && !seen.matches(".*enable-native-access=\\S*ALL-UNNAMED.*")) {
            return Finding.problem(
                    "JVM flags",
                    seen,
                    "Without native access Arena falls back to malloc: add --enable-native-access=ALL-UNNAMED.");
        }
        List<String> needed = new ArrayList<>(List.of("--add-opens=java.base/java.nio=ALL-UNNAMED"));
        if (feature >= NATIVE_WARNING_JDK) {
            needed.add("--enable-native-access=ALL-UNNAMED");
        }
        if (feature >= NETTY_AVOIDS_UNSAFE_JDK) {
            needed.add("-Dio.netty.noUnsafe=false");
        }
        needed.removeAll(given);
        return needed.isEmpty()
                ? Finding.ok("JVM flags", seen)
                : Finding.note(
                        "JVM flags",
                        seen,
                        "Quiver's commands and its agent need no flag. Start any other Arrow program with "
                                + String.join(" ", needed));
    }

    static Finding settings(Supplier<Settings> read) {
        try {
            Settings settings = read.get().check();
            List<String> given = new ArrayList<>();
            Optional.ofNullable(settings.allocator()).ifPresent(given::add);
            settings.asProperties().forEach((key, value) -> given.add(key + "=" + value));
            return Finding.ok("Settings", given.isEmpty() ? "defaults" : String.join(", ", given));
        } catch (SettingsException e) {
            return Finding.problem("Settings", "refused", String.valueOf(e.getMessage()));
        }
    }

    static Finding hugePageMode(String mode, boolean offForProcess) {
        String check = "Transparent huge pages";
        if (mode.equals("unsupported")) {
            return Finding.problem(
                    check, mode, "Use a Linux kernel with CONFIG_TRANSPARENT_HUGEPAGE. Arena uses small pages here.");
        }
        if (mode.equals("never")) {
            return Finding.problem(check, mode, ENABLE_HUGE_PAGES);
        }
        return offForProcess
                ? Finding.problem(
                        check,
                        mode + ", but off for this process",
                        "Start Java from a parent that does not set PR_SET_THP_DISABLE.")
                : Finding.ok(check, mode);
    }

    static Finding hugetlb(long totalPages, long freePages) {
        String seen = freePages + " free of " + totalPages + " reserved";
        return freePages > 0
                ? Finding.ok("hugetlb pages", seen)
                : Finding.note(
                        "hugetlb pages",
                        seen,
                        "Only quiver.pages=hugetlb needs them. For 1 GiB more, as root: sysctl vm.nr_hugepages="
                                + (totalPages + 512));
    }

    /** {@link Long#MAX_VALUE} stands for no limit. */
    static Finding container(long limitBytes, long heapBytes, long poolLimitBytes) {
        String check = "Container memory limit";
        if (limitBytes == Long.MAX_VALUE) {
            return Finding.ok(check, "none");
        }
        String seen = formatBytes(limitBytes) + ", of which the heap may take " + formatBytes(heapBytes);
        // A quarter of what the heap leaves is for the JVM's code, stacks and collector.
        long roomMebibytes = ((limitBytes - heapBytes) / 4 * 3) >> 20;
        if (roomMebibytes <= 0) {
            return Finding.problem(check, seen, "Lower -Xmx or raise the limit: Arrow's buffers lie outside the heap.");
        }
        return poolLimitBytes <= limitBytes - heapBytes
                ? Finding.ok(check, seen + " and a pool " + formatBytes(poolLimitBytes))
                : Finding.problem(
                        check,
                        seen,
                        "Set -Dquiver.limit=" + roomMebibytes
                                + "m, so that a full pool throws before the kernel kills the process.");
    }

    static Finding numa(long nodes) {
        return nodes <= 1
                ? Finding.ok("NUMA nodes", nodes == 0 ? "not reported" : "1")
                : Finding.note(
                        "NUMA nodes",
                        Long.toString(nodes),
                        "Pooled memory stays on the node that first touched it. For steady figures, start Java with"
                                + " numactl --cpunodebind=0 --membind=0");
    }

    static Finding peer(Peer peer, Optional<Path> library) {
        return library.map(path -> Finding.ok(peer.label(), path.toString()))
                .orElseGet(() -> Finding.note(
                        peer.label(),
                        "not installed",
                        "To compare with it, on Debian or Ubuntu: apt install " + peer.debianPackage()));
    }
}
