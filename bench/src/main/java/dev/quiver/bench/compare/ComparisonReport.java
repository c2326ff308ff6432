package dev.quiver.bench.compare;

import static java.util.stream.Collectors.joining;

import dev.quiver.bench.advice.Advice;
import dev.quiver.bench.advice.SwitchLine;
import dev.quiver.bench.job.Jobs;
import dev.quiver.bench.job.batch.BatchJob;
import dev.quiver.bench.job.batch.Breakdown;
import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Load;
import dev.quiver.bench.measure.Ranking;
import dev.quiver.bench.measure.Results;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Table;
import dev.quiver.bench.report.Unit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Lays out and judges the rows of {@code compare}: a table for one job, and a matrix for several. */
final class ComparisonReport {
    private static final String NAME = Contender.KNOB.key();

    private final Report.Builder report;
    private final Comparison comparison;
    private final List<Row> rows;
    private final Map<Setting, List<Row>> bySetting = new LinkedHashMap<>();

    ComparisonReport(Report.Builder report, Comparison comparison, Results results) {
        this.report = report;
        this.comparison = comparison;
        rows = results.rows();
        results.bySetting().forEach((point, own) -> bySetting.put(Setting.at(point), own));
    }

    Report.Builder build(List<BatchJob> jobs, boolean noData, Load load) {
        rows.forEach(report::row);
        report.columns(jobs.size() > 1 ? List.of(Jobs.KNOB.column()) : List.of())
                .columns(Contender.KNOB.column(), Figures.GBPS, Ranking.RATIO)
                .columns(jobs.size() > 1 ? List.of() : jobs.get(0).columns())
                .columns(Figures.FAULTS, Figures.THREAD_FAULTS, Figures.KERNEL_SHARE, Figures.PEAK_RESIDENT)
                .columns(
                        rows.stream().anyMatch(row -> row.get(Figures.RESTING.key()) != null)
                                ? List.of(Figures.RESTING)
                                : List.of())
                .columns(Figures.HUGE_PAGE_SHARE, Figures.COLD_GBPS);
        Figures.draw(
                report,
                (title, figure) -> jobs.size() > 1
                        ? Chart.bars(title, Jobs.KNOB.key(), figure).by(NAME)
                        : Chart.bars(title, NAME, figure));
        if (jobs.size() > 1) {
            report.table(matrix());
        }
        if (!rows.isEmpty() && rows.stream().allMatch(row -> row.failure().isEmpty())) {
            report.note("Every row got the same bytes: checksum "
                    + bySetting.keySet().stream()
                            .map(setting ->
                                    prefix(setting) + comparison.input(setting).checksum())
                            .collect(joining(", "))
                    + ".");
        }
        if (noData) {
            return report.conclude("No real difference: the file holds no data to read.");
        }
        conclude(load);
        return report;
    }

    /** With several jobs, each gets its verdict, and the line to paste is for the allocator that most of them chose. */
    private void conclude(Load load) {
        Optional<String> withheld = Advice.withheld(load);
        List<String> verdicts = new ArrayList<>();
        List<String> chosen = new ArrayList<>();
        bySetting.forEach((setting, own) -> {
            Advice advice = new Advice(own, Figures.GBPS, Figures.PEAK_RESIDENT);
            advice.explained()
                    .limit(withheld.isEmpty() && bySetting.size() == 1 ? 2 : 1)
                    .forEach(row -> report.conclude(prefix(setting) + "Time under " + Advice.title(row) + ": "
                            + Breakdown.of(
                                    row,
                                    setting.job(),
                                    comparison.input(setting).workload())));
            advice.lines().stream()
                    .limit(bySetting.size() > 1 ? 1 : Long.MAX_VALUE)
                    .forEach(line -> verdicts.add(prefix(setting) + line));
            advice.change().map(Advice::name).ifPresent(chosen::add);
        });
        if (withheld.isPresent()) {
            report.conclude(withheld.get());
            return;
        }
        verdicts.forEach(report::conclude);
        // The fast paths cost nothing in the jobs that do not take them.
        chosen.replaceAll(
                name -> name.equals(Contender.ARENA) && chosen.contains(Contender.FAST) ? Contender.FAST : name);
        chosen.stream()
                .max(Comparator.comparing(name -> Collections.frequency(chosen, name)))
                .ifPresent(name -> SwitchLine.lines(Contender.of(name).capped(), List.of(), List.of())
                        .forEach(report::conclude));
    }

    private Table matrix() {
        List<Column> columns = new ArrayList<>(List.of(Contender.KNOB.column()));
        Map<String, Row> lines = new LinkedHashMap<>();
        bySetting.forEach((setting, own) -> {
            String job = setting.job().name;
            columns.add(Column.higher(job + "Gbps", job + " Gbps", Unit.NUMBER));
            columns.add(Column.of(job + "PeakResidentBytes", "Peak", Unit.BYTES));
            boolean rested = own.stream().anyMatch(row -> row.get(Figures.RESTING.key()) != null);
            columns.addAll(rested ? List.of(Figures.RESTING) : List.of());
            for (Row row : own) {
                Row line = lines.computeIfAbsent(Advice.name(row), name -> new Row().put(NAME, name))
                        .put(job + "Gbps", row.failure().isPresent() ? "failed" : row.estimate(Figures.GBPS.key()))
                        .put(job + "PeakResidentBytes", row.get(Figures.PEAK_RESIDENT.key()));
                if (rested) {
                    line.put(Figures.RESTING.key(), row.get(Figures.RESTING.key()));
                }
                row.failure().ifPresent(why -> report.note(Advice.name(row) + " failed at " + job + ": " + why));
            }
        });
        return new Table(Table.MATRIX, "Speed and peak resident memory", columns, List.copyOf(lines.values()), true);
    }

    private String prefix(Setting setting) {
        return bySetting.size() > 1 ? setting.job() + ": " : "";
    }
}
