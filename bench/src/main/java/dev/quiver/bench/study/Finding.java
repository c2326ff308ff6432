package dev.quiver.bench.study;

import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Ranking;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Table;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.runner.Estimate;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A published claim, its figure beside ours, and whether the effect still shows. */
public record Finding(String claim, String published, String measured, Verdict verdict) {
    private static final Column RATIO = Column.of("ratio", "Ratio", Unit.RATIO);

    /**
     * Judges the claim that one row is better than another by a factor. A row that failed or is empty gives {@link
     * Verdict#NOT_MEASURED}.
     *
     * @param figure the column that is compared, whose role says which way is better
     */
    public static Finding ofRatio(
            String claim, String published, double publishedRatio, Column figure, Row better, Row worse) {
        Ranking ranking =
                Ranking.of(List.of(better, worse), figure.key(), figure.role() == Column.Role.HIGHER_IS_BETTER);
        if (ranking.rows().size() < 2) {
            return notMeasured(claim, published);
        }
        double mean = ranking.advantage(better, worse);
        // Independent relative errors add in quadrature.
        Estimate ratio =
                new Estimate(mean, mean * Math.hypot(relativeError(better, figure), relativeError(worse, figure)));
        Verdict verdict;
        if (ranking.beats(better, worse)) {
            verdict = ratio.high() < publishedRatio ? Verdict.SMALLER : Verdict.SHOWS;
        } else {
            verdict = ranking.beats(worse, better) ? Verdict.REVERSED : Verdict.NOISE;
        }
        return new Finding(claim, published, RATIO.show(new Row().put(RATIO.key(), ratio)), verdict);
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

    String line() {
        return claim + ": published " + published + ", here " + measured + "; " + verdict.words() + ".";
    }

    static Table table(List<Finding> findings) {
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
        return new Table("findings", "Published findings beside ours", columns, rows, true);
    }

    static String summary(List<Finding> findings) {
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

    private static double relativeError(Row row, Column figure) {
        Estimate estimate = row.estimate(figure.key());
        return estimate.error() / estimate.mean();
    }
}
