package dev.quiver.bench.compare;

import static java.util.stream.Collectors.joining;

import dev.quiver.bench.advice.Advice;
import dev.quiver.bench.advice.SwitchLine;
import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Load;
import dev.quiver.bench.measure.Ranking;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Environment;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.settings.Allocators;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Judges and draws the rows of a sweep. */
final class SweepReport {
    /**
     * Fresh 4 KiB pages take 262,144 faults a GiB and 64 KiB pages 16,384; reused memory takes next to none. This lies
     * well below the first two, and well above the JVM's own.
     */
    private static final double CLIFF_FAULTS_PER_GIB = 10_000;

    private static final String NAME = Contender.KNOB.key();
    private static final String SERIES = "series";
    private static final String MARK = "mark";
    private static final String SIZE = SweepPoints.BATCH.key();

    private SweepReport() {}

    static Report.Builder of(Report.Builder report, SweepPoints points, List<Row> rows, Load load) {
        report.columns(SweepPoints.BATCH)
                .columns(points.variedColumns())
                .columns(
                        Contender.KNOB.column(),
                        SweepPoints.ROWS_PER_BATCH,
                        Figures.GBPS,
                        Ranking.RATIO,
                        Figures.FAULTS)
                .columns(
                        Figures.KERNEL_SHARE,
                        Figures.PEAK_RESIDENT,
                        Figures.RESTING,
                        Figures.LIMIT,
                        Figures.COLD_GBPS,
                        Column.of(MARK, "Mark", Unit.TEXT));
        points.notes().forEach(report::note);
        rows.forEach(row -> report.row(row.put(SERIES, points.variant(row) + row.text(NAME))));
        List<Chart.Mark> marks = new ArrayList<>(caches(rows, report));
        cliff(rows, report).ifPresent(marks::add);
        Figures.draw(report, (title, figure) -> {
            Chart chart = Chart.lines(title, SIZE, figure).by(SERIES).logX().marked(marks);
            return figure.equals(Figures.FAULTS.key()) ? chart.logY() : chart;
        });
        Advice.withheld(load)
                .ifPresentOrElse(
                        report::conclude,
                        () -> groups(rows, points::variant)
                                .forEach((variant, own) ->
                                        recommend(own, variant).forEach(report::conclude)));

        return report;
    }

    /**
     * Picks an allocator at each size as {@code compare} would, and then the size at which that pick is fastest.
     */
    private static List<String> recommend(List<Row> rows, String variant) {
        Map<Row, List<String>> ties = new LinkedHashMap<>();
        groups(allocators(rows), row -> row.text(SIZE)).values().stream()
                .map(own -> new Advice(own, Figures.GBPS, Figures.PEAK_RESIDENT))
                .forEach(advice -> ties.put(advice.choice(), advice.tied()));
        List<Row> picks = List.copyOf(ties.keySet());
        Ranking sizes = Ranking.apart(picks, Figures.GBPS);
        if (sizes.best().isEmpty()) {
            return List.of(variant + "No recommendation: no allocator was measured.");
        }
        Row best = sizes.best().get();
        List<String> lines = new ArrayList<>();
        lines.add("Recommendation: " + SweepPoints.ROWS_PER_BATCH.show(best) + " rows per batch ("
                + SweepPoints.BATCH.show(best) + ") with the allocator " + best.text(NAME) + ", at "
                + Figures.GBPS.show(best) + " Gbps"
                + (best.get(Figures.PEAK_RESIDENT.key()) == null
                        ? ""
                        : " and a peak of " + Figures.PEAK_RESIDENT.show(best))
                + ".");
        List<String> tied = ties.getOrDefault(best, List.of());
        if (!tied.isEmpty()) {
            lines.add("At that size it is a tie with " + String.join(", ", tied) + "; " + best.text(NAME)
                    + " asks least of you.");
        }
        List<Row> level = picks.stream()
                .filter(row -> row != best && !sizes.beats(best, row))
                .toList();
        if (!level.isEmpty()) {
            lines.add("Other sizes that tie with it: " + list(level) + ".");
        }
        List<Row> others = picks.stream()
                .filter(row -> row != best && !level.contains(row))
                .toList();
        if (!others.isEmpty()) {
            lines.add("If the batch size is not yours to choose: " + list(others) + ".");
        }
        lines.replaceAll(line -> variant + line);
        if (!best.text(NAME).equals(Allocators.NETTY)) {
            lines.addAll(SwitchLine.lines(Contender.of(best.text(NAME)).capped(), List.of(), List.of()));
        }
        return lines;
    }

    /** For each series, the row from which on every larger batch takes its memory fresh from the kernel. */
    static List<Row> cliffs(List<Row> rows) {
        List<Row> cliffs = new ArrayList<>();

        for (List<Row> series :
                groups(allocators(rows), row -> row.text(SERIES)).values()) {
            List<Row> faulting = series.stream()
                    .sorted(Comparator.comparingDouble((Row row) -> row.number(SIZE))
                            .reversed())
                    .takeWhile(row -> row.number(Figures.FAULTS.key()) > CLIFF_FAULTS_PER_GIB)
                    .toList();
            if (!faulting.isEmpty()) {
                cliffs.add(faulting.get(faulting.size() - 1));
            }
        }
        return cliffs;
    }

    private static Optional<Chart.Mark> cliff(List<Row> rows, Report.Builder report) {
        List<Row> cliffs = cliffs(rows);
        cliffs.forEach(row -> row.put(MARK, (row.text(MARK).isEmpty() ? "" : row.text(MARK) + ", ") + "fault cliff"));
        String where = cliffs.stream()
                .map(row -> row.text(SERIES) + " at " + SweepPoints.BATCH.show(row))
                .collect(joining(", "));
        report.note("Fault cliff (over " + Unit.COUNT.show(CLIFF_FAULTS_PER_GIB) + " faults per GiB from there on): "
                + (cliffs.isEmpty() ? "none among these sizes" : where) + ".");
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
                .map(row -> SweepPoints.BATCH.show(row) + " with " + row.text(NAME))
                .collect(Collectors.joining(", "));
    }

    private static List<Row> allocators(List<Row> rows) {
        return rows.stream()
                .filter(row -> row.failure().isEmpty() && Figures.isAllocator(row.text(NAME)))
                .toList();
    }

    private static Map<String, List<Row>> groups(List<Row> rows, Function<Row, String> key) {
        return rows.stream().collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()));
    }
}
