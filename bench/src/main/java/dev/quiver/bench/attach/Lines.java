package dev.quiver.bench.attach;

import static dev.quiver.internal.text.Units.formatBytes;

import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Adds allocations up by the line that made them, and says which lines grow. */
final class Lines {
    static final String SITE = "site";
    static final String CALLER = "caller";
    static final String LIVE = "liveBytes";
    static final String EARLY = "earlyBytes";
    static final String ALLOCATED = "allocatedBytes";
    private static final String BUFFERS = "buffers";
    private static final String GROWING = "growing";

    /** A screenful. */
    private static final int LISTED = 20;

    /** What a terminal of 120 columns has left beside the figures. */
    private static final int LABEL_CHARS = 52;

    /** A leak keeps as much from each half of the watch. A working set is all late, and a cache that has filled all early. */
    private static final double GROWING_FACTOR = 1.5;

    /** With fewer, a steady leak looks like one of those two more than once in a hundred watches. */
    private static final int ENOUGH_SAMPLES = 48;

    /** @param estimated whether a sample stands for more than itself */
    record Figures(
            long liveBytes, long earlyBytes, long allocatedBytes, long buffers, long liveSamples, boolean estimated) {
        Figures plus(Figures other) {
            return new Figures(
                    liveBytes + other.liveBytes,
                    earlyBytes + other.earlyBytes,
                    allocatedBytes + other.allocatedBytes,
                    buffers + other.buffers,
                    liveSamples + other.liveSamples,
                    estimated || other.estimated);
        }

        /** Null where the samples are too few to tell. */
        @Nullable
        Boolean growing() {
            if (earlyBytes > 0 && (double) liveBytes >= GROWING_FACTOR * (double) earlyBytes) {
                return true;
            }
            boolean freesAlmostAll = earlyBytes == 0 && liveBytes <= allocatedBytes / ENOUGH_SAMPLES;
            return (estimated && liveSamples < ENOUGH_SAMPLES && !freesAlmostAll) ? null : false;
        }
    }

    private final Map<String, Figures> figures = new HashMap<>();
    private final Map<String, String> callers = new HashMap<>();

    void add(String site, Optional<String> caller, Figures more) {
        figures.merge(site, more, Figures::plus);
        caller.filter(any -> more.liveBytes > 0).ifPresent(name -> callers.putIfAbsent(site, name));
    }

    static List<Column> columns(String title, String unit) {
        return List.of(
                Column.key("label", title),
                Column.of(LIVE, "Still live", Unit.BYTES),
                Column.of(EARLY, "Of the first half", Unit.BYTES),
                Column.of(ALLOCATED, "In all", Unit.BYTES),
                Column.of(BUFFERS, unit, Unit.COUNT),
                Column.of("trend", "Growing", Unit.TEXT));
    }

    /** Those that grow come first, and then those that hold most. */
    List<Row> rows() {
        return figures.entrySet().stream()
                .map(line -> row(line.getKey(), line.getValue()))
                .sorted(Comparator.comparing(Lines::isGrowing)
                        .thenComparingDouble(site -> site.number(LIVE))
                        .thenComparingDouble(site -> site.number(ALLOCATED))
                        .reversed())
                .limit(LISTED)
                .toList();
    }

    static boolean isGrowing(Row line) {
        return Boolean.TRUE.equals(line.get(GROWING));
    }

    static boolean isUnsure(Row line) {
        return line.get(GROWING) == null;
    }

    /** The line in full, and what it holds. */
    static String describe(Row line) {
        return line.text(SITE) + (line.get(CALLER) == null ? "" : ", called from " + line.text(CALLER)) + ", with "
                + formatBytes((long) line.number(LIVE));
    }

    /** A frame that is too long for a table loses its package, then what it called, and then its start. */
    static String label(String site) {
        String label = site;
        for (String needless :
                List.of("(?<![\\w$(.])([\\w.@]*/+)*([a-z_]\\w*\\.)+(?=[\\w$]+\\.[^.(]+\\()", "(?<=\\)) in \\S+")) {
            label = label.length() > LABEL_CHARS ? label.replaceAll(needless, "") : label;
        }
        return label.length() > LABEL_CHARS ? "..." + label.substring(label.length() - LABEL_CHARS + 3) : label;
    }

    private Row row(String site, Figures line) {
        Boolean growing = line.growing();
        return new Row()
                .put(SITE, site)
                .put(LIVE, line.liveBytes)
                .put(EARLY, line.earlyBytes)
                .put(ALLOCATED, line.allocatedBytes)
                .put(BUFFERS, line.buffers)
                .put(GROWING, growing)
                .put(CALLER, callers.get(site))
                .put("label", label(site))
                .put("trend", growing == null ? "too few samples" : growing);
    }
}
