package dev.quiver.bench.sweep;

import dev.quiver.bench.compare.Recommendation;
import dev.quiver.bench.read.Reading;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Environment;
import dev.quiver.bench.report.Ranking;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.runner.Contender;
import dev.quiver.bench.runner.Effort;
import dev.quiver.bench.runner.Job;
import dev.quiver.internal.Allocators;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Judges and draws the rows of a sweep. */
final class SweepReport {
    /**
     * Fresh 4 KiB pages take 262,144 faults a GiB and 64 KiB pages 16,384; reused memory takes next to none. This lies
     * well below the first two, and well above the JVM's own.
     */
    private static final double CLIFF_FAULTS_PER_GIB = 10_000;

    private static final String SERIES = "series";
    private static final String MARK = "mark";
    private static final String SIZE = Plan.BATCH.key();

    private SweepReport() {}

    static Report of(Plan plan, Effort effort, List<Row> rows) {
        Report.Builder report = Report.builder("sweep", "Batch size against allocator, reading " + plan.subject())
                .columns(Plan.BATCH)
                .columns(plan.variedColumns().toArray(Column[]::new))
                .columns(
                        Reading.ALLOCATOR,
                        Plan.ROWS_PER_BATCH,
                        Reading.GBPS,
                        Reading.RATIO,
                        Reading.FAULTS,
                        Reading.KERNEL_SHARE,
                        Reading.PEAK_RESIDENT,
                        Reading.COLD_GBPS,
                        Column.of(MARK, "Mark", Unit.TEXT));
        plan.describe(report);
        effort.describe(report);
        rows.forEach(row -> report.row(row.put(SERIES, plan.variant(row) + row.text(Job.ALLOCATOR))));
        List<Chart.Mark> marks = new ArrayList<>(caches(rows, report));
        cliff(rows, report).ifPresent(marks::add);
        Stream.of(
                        Chart.lines("Throughput against batch size, with 95% intervals", SIZE, Reading.GBPS.key()),
                        Chart.lines("Page faults per GiB", SIZE, Reading.FAULTS.key())
                                .logY(),
                        Chart.lines("Kernel share of CPU", SIZE, Reading.KERNEL_SHARE.key()),
                        Chart.lines("Peak resident memory", SIZE, Reading.PEAK_RESIDENT.key()),
                        Chart.lines("Cold first pass, pre-touch included", SIZE, Reading.COLD_GBPS.key()))
                .forEach(chart -> report.chart(chart.by(SERIES).logX().marked(marks)));
        groups(rows, plan::variant)
                .forEach((variant, own) -> recommend(own).forEach(line -> report.conclude(variant + line)));
        return report.build();
    }

    /**
     * Picks an allocator at each size as {@code compare} would, and then the size at which that pick is fastest.
     */
    static List<String> recommend(List<Row> rows) {
        List<Row> picks = groups(
                        rows.stream()
                                .filter(row -> Reading.isAllocator(row.text(Job.ALLOCATOR)))
                                .toList(),
                        row -> row.text(SIZE))
                .values()
                .stream()
                .map(SweepReport::rank)
                .filter(ranking -> ranking.best().isPresent())
                .map(Recommendation::choice)
                .toList();
        Ranking sizes = rank(picks);
        if (sizes.best().isEmpty()) {
            return List.of("No recommendation: no allocator was measured.");
        }
        Row best = sizes.best().get();
        List<String> lines = new ArrayList<>();
        lines.add("Recommendation: " + Plan.ROWS_PER_BATCH.show(best) + " rows per batch (" + Plan.BATCH.show(best)
                + ") with the allocator " + best.text(Job.ALLOCATOR) + ", at " + Reading.GBPS.show(best) + " Gbps.");
        List<Row> level = picks.stream()
                .filter(row -> row != best && !sizes.beats(best, row))
                .toList();
        if (!level.isEmpty()) {
            lines.add("Within the noise of that: " + list(level) + ".");
        }
        List<Row> others = picks.stream()
                .filter(row -> row != best && !level.contains(row))
                .toList();
        if (!others.isEmpty()) {
            lines.add("If the batch size is not yours to choose: " + list(others) + ".");
        }
        if (!best.text(Job.ALLOCATOR).equals(Allocators.NETTY)) {
            lines.add("Settings: " + Recommendation.settings(Contender.of(best.text(Job.ALLOCATOR))));
        }
        return lines;
    }

    /** For each series, the row from which on every larger batch takes its memory fresh from the kernel. */
    static List<Row> cliffs(List<Row> rows) {
        List<Row> cliffs = new ArrayList<>();
        List<Row> measured = rows.stream()
                .filter(row -> row.failure().isEmpty() && Reading.isAllocator(row.text(Job.ALLOCATOR)))
                .toList();
        for (List<Row> series : groups(measured, row -> row.text(SERIES)).values()) {
            List<Row> faulting = series.stream()
                    .sorted(Comparator.comparingDouble((Row row) -> row.number(SIZE))
                            .reversed())
                    .takeWhile(row -> row.number(Reading.FAULTS.key()) > CLIFF_FAULTS_PER_GIB)
                    .toList();
            if (!faulting.isEmpty()) {
                cliffs.add(faulting.get(faulting.size() - 1));
            }
        }
        return cliffs;
    }

    private static Optional<Chart.Mark> cliff(List<Row> rows, Report.Builder report) {
        List<Row> cliffs = cliffs(rows);
        cliffs.forEach(
                row -> row.put(MARK, row.text(MARK).isEmpty() ? "fault cliff" : row.text(MARK) + ", fault cliff"));
        String meaning =
                "Fault cliff (over " + Unit.COUNT.show(CLIFF_FAULTS_PER_GIB) + " faults per GiB from there on): ";
        report.note(meaning
                + (cliffs.isEmpty()
                        ? "none among these sizes"
                        : cliffs.stream()
                                .map(row -> row.text(SERIES) + " at " + Plan.BATCH.show(row))
                                .collect(Collectors.joining(", ")))
                + ".");
        return cliffs.stream()
                .findFirst()
                .map(row -> new Chart.Mark("fault cliff (" + row.text(SERIES) + ")", row.number(SIZE)));
    }

    private static List<Chart.Mark> caches(List<Row> rows, Report.Builder report) {
        List<Chart.Mark> caches = Environment.cacheBytes().entrySet().stream()
                .map(cache ->
                        new Chart.Mark("L" + cache.getKey(), cache.getValue().doubleValue()))
                .toList();
        rows.forEach(row -> row.put(
                MARK,
                caches.stream()
                        .filter(cache -> row.number(SIZE) <= cache.x())
                        .map(cache -> "in " + cache.label())
                        .findFirst()
                        .orElse("")));
        if (!caches.isEmpty()) {
            report.note(caches.stream()
                    .map(cache -> cache.label() + " " + Unit.BYTES.show(cache.x()))
                    .collect(Collectors.joining(", ", "Caches: ", ".")));
        }
        return caches;
    }

    private static String list(List<Row> picks) {
        return picks.stream()
                .map(row -> Plan.BATCH.show(row) + " with " + row.text(Job.ALLOCATOR))
                .collect(Collectors.joining(", "));
    }

    private static Ranking rank(List<Row> rows) {
        return Ranking.of(rows, Reading.GBPS.key(), true);
    }

    private static Map<String, List<Row>> groups(List<Row> rows, Function<Row, String> key) {
        return rows.stream().collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()));
    }
}
