package dev.quiver.bench.command;

import dev.quiver.bench.measure.Ranking;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Text;
import dev.quiver.bench.report.Unit;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares two runs of one command: a line for each row and each figure that has a better direction. */
final class Difference {
    private static final String VERDICT = "verdict";

    private final Report before;
    private final Report after;
    private final double tolerance;
    private final List<Column> keys;
    private final List<Row> rows = new ArrayList<>();
    private int regressions;

    Difference(Report before, Report after, double tolerance) {
        this.before = before;
        this.after = after;
        this.tolerance = tolerance;
        keys = keys(before);
        if (!before.kind().equals(after.kind()) || !names(keys).equals(names(keys(after)))) {
            throw unrelated();
        }
        Map<List<String>, Row> unmatched = new LinkedHashMap<>();
        after.results().forEach(row -> unmatched.put(identity(row), row));
        before.results().forEach(row -> compare(row, unmatched.remove(identity(row))));
        if (rows.isEmpty() || unmatched.size() == after.results().size()) {
            throw unrelated();
        }
        unmatched.values().forEach(row -> add(row).put(VERDICT, "only in B"));
    }

    int regressions() {
        return regressions;
    }

    Report report(Path baseline, Path candidate) {
        Report.Builder report = Report.builder("report", "Two runs compared: " + before.title())
                .input("a", baseline.toString())
                .input("b", candidate.toString())
                .columns(keys)
                .columns(
                        Column.key("figure", "Figure"),
                        Column.of("a", "A", Unit.NUMBER),
                        Column.of("b", "B", Unit.NUMBER),
                        Column.of("ratio", "B / A", Unit.RATIO),
                        Column.of(VERDICT, "Verdict", Unit.TEXT))
                .chart(Chart.bars("B divided by A", "label", "ratio").by("figure"));
        rows.forEach(report::row);
        if (Stream.of(before, after)
                .anyMatch(run -> Boolean.TRUE.equals(run.environment().get("busy")))) {
            report.note("The machine was busy during one of the runs, so a difference may be only that.");
        }
        changes("input", before.input(), after.input()).ifPresent(report::note);
        changes("environment", before.environment(), after.environment()).ifPresent(report::note);
        return report.conclude(
                        regressions == 0
                                ? "No regression beyond the noise."
                                : "Regressions beyond the noise: " + regressions + ".")
                .build();
    }

    private void compare(Row old, @Nullable Row now) {
        if (old.failure().isPresent()) {
            add(old).put(VERDICT, "failed in A");
        } else if (now == null || now.failure().isPresent()) {
            regressions++;
            add(old).put(
                            VERDICT,
                            now == null
                                    ? "regression: missing in B"
                                    : "regression: failed in B: " + now.text(Row.ERROR));
        } else {
            before.columns().stream()
                    .filter(column -> column.role() == Column.Role.HIGHER_IS_BETTER
                            || column.role() == Column.Role.LOWER_IS_BETTER)
                    .filter(column -> !Double.isNaN(old.number(column.key())))
                    .forEach(column -> compare(old, now, column));
        }
    }

    private void compare(Row old, Row now, Column column) {
        String key = column.key();
        Ranking ranking = Ranking.of(List.of(old, now), column);
        String verdict =
                Double.isNaN(old.estimate(key).error() + now.estimate(key).error())
                        ? "no interval to judge by"
                        : "within noise";
        if (ranking.beats(old, now) && ranking.advantage(old, now) > 1 + tolerance) {
            regressions++;
            verdict = "regression";
        } else if (ranking.beats(now, old) && ranking.advantage(now, old) > 1 + tolerance) {
            verdict = "improvement";
        }
        add(old).put("figure", column.label())
                .put("a", old.estimate(key))
                .put("b", now.estimate(key))
                .put("ratio", now.number(key) / old.number(key))
                .put(VERDICT, verdict);
    }

    private Row add(Row source) {
        Row row = new Row();
        keys.forEach(key -> row.put(key.key(), source.get(key.key())));
        rows.add(row.put("label", keys.stream().map(key -> key.show(source)).collect(Collectors.joining(", "))));
        return row;
    }

    private List<String> identity(Row row) {
        return keys.stream().map(key -> row.text(key.key())).toList();
    }

    private BadInputException unrelated() {
        return new BadInputException("The two results have no measurement in common: one is '" + before.title()
                + "', the other '" + after.title() + "'. Compare two runs of the same command.");
    }

    private static Set<String> names(List<Column> columns) {
        return columns.stream().map(Column::key).collect(Collectors.toSet());
    }

    private static List<Column> keys(Report report) {
        return report.columns().stream()
                .filter(column -> column.role() == Column.Role.KEY)
                .toList();
    }

    private static Optional<String> changes(String what, Map<String, Object> old, Map<String, Object> now) {
        String list = old.keySet().stream()
                .filter(key ->
                        !key.equals("date") && !key.endsWith("Share") && !Objects.equals(old.get(key), now.get(key)))
                .map(key -> Text.words(key) + " " + Text.fact(key, old.get(key)) + " became "
                        + Text.fact(key, now.get(key)))
                .collect(Collectors.joining("; "));
        return list.isEmpty() ? Optional.empty() : Optional.of("The runs differ in their " + what + ": " + list + ".");
    }
}
