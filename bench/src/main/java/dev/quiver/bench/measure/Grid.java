package dev.quiver.bench.measure;

import static java.util.stream.Collectors.joining;

import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The points to measure: every combination of some knobs' values, or any list of them. */
public record Grid(List<Point> points) {
    /** The one point that sets nothing. */
    public static final Grid UNIT = new Grid(List.of(Point.EMPTY));

    /** The field that names a point by those of its knobs that vary, the allocator aside; charts group by it. */
    public static final String CASE = "case";

    /** At several seconds a point, more than this is a slip of the keyboard. */
    static final int MOST_POINTS = 2_000;

    public Grid {
        points = points.stream().distinct().toList();
    }

    /** Adds a knob, which varies faster than those before it. */
    public <T> Grid by(Knob<T> knob, List<T> values) {
        return by(knob, point -> values);
    }

    public <T> Grid by(Knob<T> knob, Function<Point, List<T>> values) {
        return flatMap(point -> values.apply(point).stream().map(value -> point.with(knob, value)));
    }

    /** Adds a knob with the values that the user gave, or else the usual ones. */
    public <T> Grid by(Knob<T> knob, Request request, List<T> usual) {
        return by(knob, request.list(knob, usual));
    }

    public Grid flatMap(Function<Point, Stream<Point>> replacements) {
        List<Point> all = points.stream()
                .flatMap(replacements)
                .distinct()
                .limit(MOST_POINTS + 1)
                .toList();
        if (all.size() > MOST_POINTS) {
            throw new BadInputException("These flags give over " + MOST_POINTS + " combinations. List fewer values.");
        }
        return new Grid(all);
    }

    public Grid and(Grid more) {
        return new Grid(Stream.concat(points.stream(), more.points.stream()).toList());
    }

    public Grid without(Predicate<Point> unwanted) {
        return new Grid(points.stream().filter(unwanted.negate()).toList());
    }

    public List<Knob<?>> knobs() {
        return points.stream()
                .flatMap(point -> point.values().keySet().stream())
                .distinct()
                .toList();
    }

    /** The knobs whose values differ between points, the allocator aside. */
    public List<Knob<?>> varied() {
        return knobs().stream()
                .filter(knob -> !knob.equals(Contender.KNOB))
                .filter(knob -> points.stream()
                                .map(point -> point.field(knob))
                                .distinct()
                                .count()
                        > 1)
                .toList();
    }

    /** What tells a point from the others, such as "64 KiB, 2 threads". */
    public String name(Point point) {
        Row row = point.row(varied());
        return varied().stream()
                .filter(point::has)
                .map(knob -> words(knob.column(), row))
                .collect(joining(", "));
    }

    /** Some text about a point, followed by its name. */
    public String about(String text, Point point) {
        return name(point).isEmpty() ? text : (text + " (" + name(point) + ")").strip();
    }

    /**
     * Runs each point's trial in interleaved rounds, and gives the report its key columns and rows.
     *
     * @return the rows by point; after Ctrl-C, only of those that ran
     */
    public Results measure(
            Rounds rounds,
            Report.Builder report,
            Effort effort,
            Function<Point, JmhTrial> trial,
            Function<Outcome<Point>, Row> figures)
            throws IOException, InterruptedException {
        Progress.say("Measuring " + points.size() + " points in " + points.size() * effort.forks() + " forks.");
        Results results = new Results();
        run(rounds, effort, point -> trial.apply(point).run(effort))
                .forEach((point, outcome) -> results.put(
                        point, point.row(knobs()).put(CASE, name(point)).putAll(outcome.row(figures))));
        results.rows().forEach(report::row);
        return results;
    }

    /** The same for any trial. */
    public Map<Point, Outcome<Point>> run(Rounds rounds, Effort effort, Rounds.Trial<Point> trial)
            throws IOException, InterruptedException {
        Map<Point, Outcome<Point>> outcomes = new LinkedHashMap<>();
        rounds.expect(points.size() * effort.forks())
                .run(
                        points,
                        effort.forks(),
                        point -> about(point.find(Contender.KNOB).orElse(""), point),
                        trial)
                .forEach(outcome -> outcomes.put(outcome.subject(), outcome));
        return outcomes;
    }

    public List<Column> columns() {
        return knobs().stream().map(Knob::column).toList();
    }

    /** A value as it reads in a list of several: a bare count needs its noun. */
    private static String words(Column knob, Row point) {
        String noun = knob.label().toLowerCase(Locale.ROOT);
        if (knob.unit() != Unit.COUNT) {
            return knob.show(point);
        }
        return knob.show(point) + " " + (point.number(knob.key()) == 1 ? noun.replaceFirst("s\\b", "") : noun);
    }
}
