package dev.quiver.bench.attach;

import static dev.quiver.internal.text.Units.formatBytes;

import dev.quiver.bench.report.Row;
import dev.quiver.internal.diagnostics.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Says in words what a watch found, the weightiest first. */
final class Causes {
    /** The watch itself has the JIT take some MiB from {@code malloc}. */
    private static final long LEAST_GROWTH_BYTES = 16 << 20;

    /** A JVM has about this much of several parts with nothing wrong. */
    private static final long LEAST_BYTES = 48 << 20;

    private static final double LEAST_SHARE = 0.15;
    private static final String MALLOC = "malloc memory in use";
    private static final String DIRECT = "Netty's and direct buffers";

    /** For the parts that neither the JVM's own tools nor the table of sites explain. */
    private static final Map<String, String> REMEDIES = Map.of(
            MALLOC,
            "A native library or the JVM holds it, outside Arrow's limits.",
            "malloc memory that is free",
            "That is no leak: glibc keeps what was freed. jcmd PID System.trim_native_heap returns it, and MALLOC_ARENA_MAX=2 keeps less.",
            "Arrow C++'s pool",
            "Neither quiver.limit nor -XX:MaxDirectMemorySize covers it. Close the scanners, and the batches that came from them.",
            "JDK's per-thread buffers",
            "Each thread keeps one as large as the largest heap buffer that it passed to a channel. -Djdk.nio.maxCachedBufferSize=262144 bounds them.",
            DIRECT,
            "They are not Arrow's. -Dio.netty.leakDetection.level=paranoid names Netty's leaks.",
            "imported memory",
            "Its owner frees it once Arrow's buffers of it are closed.",
            "unexplained",
            "Something maps it by itself: the collector, or a library with an allocator of its own.");

    private Causes() {}

    /** @param mallocLines null unless they were asked for */
    static List<String> of(
            long pid, WatchResult seen, List<Row> parts, List<Row> sites, @Nullable List<Row> mallocLines) {
        List<String> lines = new ArrayList<>();
        long arrowsBytes = sites.stream().anyMatch(Lines::isGrowing)
                ? weight(seen.part("memory").number("Arrow's live bytes"), seen.number("grownBytes"))
                : 0;
        List<Row> causes = parts.stream()
                .filter(Causes::isCause)
                .sorted(Comparator.comparingLong(part -> -weight(part)))
                .toList();
        causes.forEach(part -> lines.add(describe(part, seen, mallocLines).replace(" PID ", " " + pid + " ")));
        if (mallocLines != null
                && causes.stream().noneMatch(part -> part.text("part").equals(MALLOC))) {
            lines.add(mallocLine(mallocLines));
        }
        lines.add(
                (int) causes.stream().filter(part -> weight(part) > arrowsBytes).count(),
                arrows(seen.number("grownBytes"), sites));
        return lines;
    }

    private static boolean isCause(Row part) {
        return REMEDIES.containsKey(part.text("part"))
                && (part.number("grownBytes")
                                >= (part.text("part").equals(DIRECT) ? LEAST_GROWTH_BYTES / 16 : LEAST_GROWTH_BYTES)
                        || (part.number("bytes") >= LEAST_BYTES && part.number("share") >= LEAST_SHARE));
    }

    private static long weight(Row part) {
        return weight((long) part.number("bytes"), (long) part.number("grownBytes"));
    }

    /** What the part would be after ten more such watches. */
    private static long weight(long bytes, long grownBytes) {
        return bytes + 10 * Math.max(0, grownBytes);
    }

    private static String describe(Row part, WatchResult seen, @Nullable List<Row> mallocLines) {
        String name = part.text("part");
        long grownBytes = (long) part.number("grownBytes");
        long busy = seen.number("busyThreads");
        return name + ": " + formatBytes((long) part.number("bytes"))
                + (grownBytes >= LEAST_GROWTH_BYTES / 16 ? ", which grew by " + formatBytes(grownBytes) : "") + ". "
                + REMEDIES.get(name)
                + (!name.equals(MALLOC)
                        ? ""
                        : " " + (mallocLines == null ? "attach --native names the lines." : mallocLine(mallocLines)))
                + (busy > 0 && (name.equals(MALLOC) || name.equals(DIRECT))
                        ? " It may also hold the JDK's per-thread buffers of " + Words.count(busy, "thread")
                                + " that never stopped using them; -Djdk.nio.maxCachedBufferSize bounds what is kept of those."
                        : "");
    }

    private static String mallocLine(List<Row> lines) {
        return lines.stream()
                .filter(Lines::isGrowing)
                .findFirst()
                .map(line -> "malloc memory grows most at " + Lines.describe(line) + ".")
                .orElse("No line kept malloc memory from both halves of the watch.");
    }

    private static String arrows(long grownBytes, List<Row> sites) {
        String total = grownBytes == 0
                ? "Arrow's bytes did not change."
                : "Arrow's bytes " + (grownBytes > 0 ? "rose" : "fell") + " by " + formatBytes(Math.abs(grownBytes))
                        + ".";
        if (sites.isEmpty()) {
            return total + " Nothing was allocated while it was watched, so there are no sites.";
        }
        if (Lines.isGrowing(sites.get(0))) {
            return total + " Growing most: " + Lines.describe(sites.get(0)) + ".";
        }
        return total
                + (sites.stream().anyMatch(Lines::isUnsure)
                        ? " There were too few samples to tell whether a site grows; watch for longer."
                        : " No site kept buffers from both halves of the watch.");
    }
}
