package dev.quiver.bench.attach;

import static dev.quiver.internal.text.Units.formatBytes;

import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Table;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.diagnostics.Stack;
import dev.quiver.internal.diagnostics.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lays out what {@code attach} saw: the sites, the parts of the resident size, and the allocators. */
final class AttachReport {
    private static final String BYTES = "bytes";
    private static final String RESIDENT = "resident";

    private final WatchResult seen;
    private final @Nullable List<Row> mallocLines;

    /** @param mallocLines null unless they were asked for */
    AttachReport(WatchResult seen, @Nullable List<Row> mallocLines) {
        this.seen = seen;
        this.mallocLines = mallocLines;
    }

    Report of(long pid) {
        Table parts = parts(seen.part("memory"), seen.part("memoryBefore"));
        Table openings = openings(seen.rows("openings"));
        Report.Builder report = Report.builder("attach", "The memory of process " + pid)
                .input("pid", Long.toString(pid))
                .input("seconds", (double) seen.number("millis") / 1e3)
                .input("allocator", String.join(", ", seen.list("managers", String.class)))
                .input("residentBytes", seen.part("memory").number(RESIDENT))
                .input("arrowGrowthBytes", seen.number("grownBytes"))
                .columns(Lines.columns("Allocated while watched, at", "Buffers"))
                .table(parts)
                .table(allocators(seen.rows("allocators")))
                .table(stacks(seen.rows("stacks")))
                .table(openings)
                .chart(Chart.bars("Where the resident memory is", "part", BYTES).from("memory"));
        if (mallocLines != null) {
            report.table(new Table(
                    "malloc", "", Lines.columns("Taken from malloc while watched, at", "Blocks"), mallocLines, true));
        }
        List<Row> sites = sites(seen.rows("stacks"));
        sites.forEach(report::row);
        addNotes(report);
        Causes.of(pid, seen, parts.rows(), sites, mallocLines).forEach(report::conclude);
        openings.rows().stream()
                .limit(1)
                .filter(row -> row.number("count") > 1)
                .forEach(row -> report.conclude(Words.count((long) row.number("count"), row.text("kind"))
                        + " that were opened at " + row.text(Lines.SITE) + " are still open."));
        return report.build(Map.of());
    }

    private void addNotes(Report.Builder report) {
        report.note(
                "Buffers from before the watch are in the bytes of the allocators, and have no site. The JVM's own malloc memory is among that in use"
                        + (mallocLines == null
                                ? "."
                                : ", and so is the profiler's. A line's bytes are those that it asked for, resident or not."));
        if (seen.is("sampled")) {
            report.note("There were too many buffers to record each, so the figures of the sites are estimates.");
        }
        if (seen.rows("openings").stream().anyMatch(opening -> opening.is("skipped"))) {
            report.note("There were too many readers and streams to record each, so more may be open.");
        }
        if (!seen.is("searchIsWhole")) {
            report.note("The search for idle allocators ran out of time or room, so some may be missing.");
        } else if (seen.rows("allocators").isEmpty()) {
            report.note("No allocator was found: none was used, and no thread object or static field leads to one."
                    + " Attach while the program allocates.");
        }
        if (!seen.is("importsKnown")) {
            report.note(
                    "This allocator keeps no figures, so memory that was imported before the watch counts as Arrow's"
                            + " live bytes.");
        }
    }

    private static List<Row> sites(List<WatchResult> stacks) {
        Lines lines = new Lines();
        for (WatchResult seen : stacks) {
            Stack stack = stack(seen);
            lines.add(
                    stack.siteAndPurpose()
                            + stack.foreignKind().map(kind -> " (" + kind + ")").orElse(""),
                    stack.caller(),
                    new Lines.Figures(
                            seen.number(Lines.LIVE),
                            seen.number(Lines.EARLY),
                            seen.number(Lines.ALLOCATED),
                            seen.number("buffers"),
                            seen.number("liveSamples"),
                            seen.is("estimated")));
        }
        return lines.rows();
    }

    private static Table openings(List<WatchResult> stacks) {
        Map<String, Row> rows = new LinkedHashMap<>();
        for (WatchResult seen : stacks) {
            Stack stack = stack(seen);
            Row row = rows.computeIfAbsent(
                    seen.text("kind") + stack.siteAndCaller(),
                    key -> new Row()
                            .put(Lines.SITE, stack.site())
                            .put(Lines.CALLER, stack.caller().orElse(null))
                            .put("kind", seen.text("kind"))
                            .put("count", 0L)
                            .put("label", Lines.label(stack.site()))
                            .put("callerLabel", stack.caller().map(Lines::label).orElse("")));
            row.put("count", (long) row.number("count") + seen.number("count"));
        }
        return new Table(
                "open",
                "",
                List.of(
                        Column.key("label", "Opened while watched and still open, at"),
                        Column.of("kind", "Kind", Unit.TEXT),
                        Column.of("count", "Count", Unit.COUNT),
                        Column.of("callerLabel", "Called from", Unit.TEXT)),
                rows.values().stream()
                        .sorted(Comparator.comparingDouble(row -> -row.number("count")))
                        .toList(),
                true);
    }

    private static Table parts(WatchResult memory, WatchResult before) {
        List<Row> rows = new ArrayList<>();
        for (Object part : memory.fields().keySet()) {
            long bytes = memory.number(part.toString());
            if (!part.equals(RESIDENT)) {
                rows.add(new Row()
                        .put("part", part)
                        .put(BYTES, bytes)
                        .put("share", (double) bytes / (double) memory.number(RESIDENT))
                        .put("grownBytes", bytes - (before.fields().get(part) instanceof Long earlier ? earlier : 0)));
            }
        }
        rows.sort(Comparator.comparingDouble(row -> -row.number(BYTES)));
        return new Table(
                "memory",
                "Resident memory: " + formatBytes(memory.number(RESIDENT)),
                List.of(
                        Column.key("part", "Part"),
                        Column.of(BYTES, "Bytes", Unit.BYTES),
                        Column.of("share", "Share", Unit.SHARE),
                        Column.of("grownBytes", "Grew by", Unit.BYTES)),
                rows,
                true);
    }

    private static Table allocators(List<WatchResult> allocators) {
        List<Row> rows = allocators.stream()
                .map(seen -> new Row()
                        .put("label", ". ".repeat((int) seen.number("depth")) + Lines.label(seen.text("name")))
                        .put("name", seen.text("name"))
                        .put("depth", seen.number("depth"))
                        .put("count", seen.number("count"))
                        .put(BYTES, seen.number(BYTES))
                        .put("peakBytes", seen.number("peakBytes"))
                        .put(
                                "limitBytes",
                                seen.number("limitBytes") == Long.MAX_VALUE ? null : seen.number("limitBytes")))
                .toList();
        return new Table(
                "allocators",
                "Arrow's allocators. Where a row folds several, its peak and limit are the largest",
                List.of(
                        Column.key("label", "Allocator"),
                        Column.of("count", "Count", Unit.COUNT),
                        Column.of(BYTES, "Bytes", Unit.BYTES),
                        Column.of("peakBytes", "Peak", Unit.BYTES),
                        Column.of("limitBytes", "Limit", Unit.BYTES)),
                rows,
                true);
    }

    private static Table stacks(List<WatchResult> stacks) {
        List<Row> rows = stacks.stream()
                .map(seen -> new Row()
                        .put("stack", stack(seen).collapsed())
                        .put("arrowPackage", seen.text("arrowPackage"))
                        .put(Lines.LIVE, seen.number(Lines.LIVE))
                        .put(Lines.ALLOCATED, seen.number(Lines.ALLOCATED)))
                .toList();
        return new Table(Table.STACKS, "", List.of(), rows, false);
    }

    private static Stack stack(WatchResult seen) {
        return Stack.of(seen.list("frames", StackTraceElement.class), seen.text("arrowPackage"));
    }
}
