package dev.quiver.bench.study.common;

import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.Load;
import dev.quiver.bench.measure.Ranking;
import dev.quiver.bench.measure.Results;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Estimate;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Table;
import dev.quiver.bench.report.Unit;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A published claim, its figure beside ours, and whether the effect still shows. */
public record Finding(String claim, String published, String measured, Verdict verdict) {
    private static final String TABLE = "findings";
    private static final Column RATIO = Column.of("ratio", "Ratio", Unit.RATIO);

    /**
     * Judges the claim that one row is better than another by a factor. A row that failed or is empty gives {@link
     * Verdict#NOT_MEASURED}.
     *
     * @param figure the column that is compared, whose role says which way is better
     */
    public static Finding ofRatio(
            String claim, String published, double publishedRatio, Column figure, Row better, Row worse) {
        Ranking ranking = Ranking.of(List.of(better, worse), figure);
        if (ranking.rows().size() < 2) {
            return notMeasured(claim, published);
        }
        Estimate ratio = ranking.ratio(better, worse).estimate();
        Verdict verdict;
        if (ranking.beats(better, worse)) {
            verdict = ratio.high() < publishedRatio ? Verdict.SMALLER : Verdict.SHOWS;
        } else {
            verdict = ranking.beats(worse, better) ? Verdict.REVERSED : Verdict.NOISE;
        }
        return new Finding(claim, published, RATIO.show(new Row().put(RATIO.key(), ratio)), verdict);
    }

    /** Judges each other allocator's row against the baseline's at the same point. */
    public static List<Finding> against(
            String baseline, Grid grid, Results results, String published, double publishedRatio, Column figure) {
        return grid.points().stream()
                .filter(point -> !point.is(Contender.KNOB, baseline))
                .map(point -> ofRatio(
                        grid.about(point.get(Contender.KNOB) + " over " + baseline, point),
                        published,
                        publishedRatio,
                        figure,
                        results.at(point),
                        results.at(point.with(Contender.KNOB, baseline))))
                .toList();
    }

    public static Finding notMeasured(String claim, String published) {
        return new Finding(claim, published, "-", Verdict.NOT_MEASURED);
    }

    /** For an effect of threads that run at once: with fewer cores than that, falling short refutes nothing. */
    public Finding needing(int cores) {
        boolean fellShort = verdict != Verdict.SHOWS && verdict != Verdict.NOT_MEASURED;
        return fellShort && Runtime.getRuntime().availableProcessors() < cores
                ? new Finding(claim, published, measured, Verdict.NEEDS_CORES)
                : this;
    }

    /** Ends the report of a study that has timed something, which on a busy machine proves nothing. */
    public static void conclude(Report.Builder report, Load load, List<Finding> findings) {
        concludeCounts(
                report,
                findings.stream()
                        .map(finding -> load.isBusy() && finding.verdict != Verdict.NOT_MEASURED
                                ? new Finding(finding.claim, finding.published, finding.measured, Verdict.BUSY)
                                : finding)
                        .toList());
    }

    /** Ends the report of one that has only counted. */
    public static void concludeCounts(Report.Builder report, List<Finding> findings) {
        report.table(table(findings)).conclude(summary(findings));
    }

    /** A report's findings as sentences. */
    public static Stream<String> lines(Report report) {
        return report.tables().stream()
                .filter(table -> table.name().equals(TABLE))
                .flatMap(table -> table.rows().stream())
                .map(row -> row.text("claim") + ": published " + row.text("published") + ", here "
                        + row.text("measured") + "; " + row.text("verdict") + ".");
    }

    private static Table table(List<Finding> findings) {
        List<Column> columns = List.of(
                Column.key("claim", "Finding"),
                Column.of("published", "Published", Unit.TEXT),
                Column.of("measured", "Here", Unit.TEXT),
                Column.of("verdict", "Verdict", Unit.TEXT));
        List<Row> rows = findings.stream()
                .map(finding -> new Row()
                        .put("claim", finding.claim)
                        .put("published", finding.published)
                        .put("measured", finding.measured)
                        .put("verdict", finding.verdict.words()))
                .toList();
        return new Table(TABLE, "Published findings beside ours", columns, rows, true);
    }

    private static String summary(List<Finding> findings) {
        if (findings.isEmpty()) {
            return "Nothing that was measured bears on the published finding.";
        }
        return findings.stream()
                .collect(Collectors.groupingBy(Finding::verdict, TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .map(count -> count.getKey().words() + " (" + count.getValue() + " of " + findings.size() + ")")
                .collect(Collectors.joining("; ", "The published effect: ", "."));
    }
}
