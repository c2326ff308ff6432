package dev.quiver.bench.study;

import dev.quiver.bench.cli.BadInputException;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.runner.Contender;
import dev.quiver.bench.runner.Effort;
import dev.quiver.bench.runner.JmhRunner;
import dev.quiver.bench.runner.Job;
import dev.quiver.bench.runner.Outcome;
import dev.quiver.bench.runner.Progress;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Every combination of a study's knobs. A point is a row that holds a value for each knob, and no figures yet. */
public final class Grid {
    public static final Column ALLOCATOR = Column.key(Job.ALLOCATOR, "Allocator");

    /** The field that names a point by those of its knobs that vary, the allocator aside; charts group by it. */
    public static final String CASE = "case";

    /** At several seconds a point, more than this is a slip of the keyboard. */
    private static final int MOST_POINTS = 2_000;

    private final List<Column> knobs = new ArrayList<>();
    private final List<Column> varied = new ArrayList<>();
    private List<Row> points = List.of(new Row());

    /** Adds a knob, which varies faster than those before it. */
    public Grid by(Column knob, Collection<?> values) {
        List<?> distinct = values.stream().distinct().toList();
        if (distinct.isEmpty()) {
            throw new BadInputException("The list for '" + knob.label() + "' is empty. Give at least one value.");
        }
        if ((long) points.size() * distinct.size() > MOST_POINTS) {
            throw new BadInputException("These knobs give over " + MOST_POINTS + " combinations. List fewer values.");
        }
        knobs.add(knob);
        if (distinct.size() > 1 && !knob.equals(ALLOCATOR)) {
            varied.add(knob);
        }
        points = points.stream()
                .flatMap(point ->
                        distinct.stream().map(value -> new Row().putAll(point).put(knob.key(), value)))
                .toList();
        return this;
    }

    public Grid byAllocator(List<Contender> contenders) {
        return by(ALLOCATOR, contenders.stream().map(Contender::name).toList());
    }

    /** Leaves out points, to keep a default run short. */
    public Grid without(Predicate<Row> unwanted) {
        points = points.stream().filter(unwanted.negate()).toList();
        return this;
    }

    /** The job of a benchmark that has a parameter named after each knob; {@link Knobs#THREADS} sets JMH's. */
    public Job job(Class<?> benchmark, String method, Row point) {
        Job job = Job.of(benchmark, method);
        for (Column knob : knobs) {
            job = knob.equals(Knobs.THREADS)
                    ? job.threads((int) point.number(knob.key()))
                    : job.param(knob.key(), point.text(knob.key()));
        }
        return job;
    }

    /** Runs each point's job, interleaved, and gives the report its key columns and the rows that it returns. */
    public List<Row> measure(
            Report.Builder report, Effort effort, Function<Row, Job> jobOf, Function<Outcome<Job>, Row> figuresOf)
            throws IOException, InterruptedException {
        Map<Job, Row> jobs = new LinkedHashMap<>();
        for (Row point : points) {
            point.put(CASE, name(point));
            jobs.put(jobOf.apply(point).label(about(point.text(Job.ALLOCATOR), point)), point);
        }
        Progress.say("Measuring " + jobs.size() + " points in " + jobs.size() * effort.forks() + " forks.");
        List<Row> rows = new ArrayList<>();
        for (Outcome<Job> outcome : JmhRunner.run(List.copyOf(jobs.keySet()), effort)) {
            Row row = new Row().putAll(jobs.getOrDefault(outcome.subject(), new Row()));
            rows.add(outcome.failure()
                    .map(row::failed)
                    .orElseGet(() -> row.putAll(figuresOf.apply(outcome)).put(Row.FORKS, outcome.forks())));
        }
        report.columns(knobs.toArray(Column[]::new));
        rows.forEach(report::row);
        return rows;
    }

    /** The row that differs from this one in one knob alone; an empty row if that was not measured. */
    public Row sibling(List<Row> rows, Row row, Column knob, Object value) {
        Row wanted = new Row().putAll(row).put(knob.key(), value);
        return rows.stream()
                .filter(other ->
                        knobs.stream().allMatch(k -> other.text(k.key()).equals(wanted.text(k.key()))))
                .findFirst()
                .orElseGet(Row::new);
    }

    /** Judges each row of another allocator against the baseline's row at the same point. */
    public List<Finding> against(List<Row> rows, String baseline, BiFunction<Row, Row, Finding> judge) {
        return rows.stream()
                .filter(row -> !row.text(Job.ALLOCATOR).equals(baseline))
                .map(row -> judge.apply(row, sibling(rows, row, ALLOCATOR, baseline)))
                .toList();
    }

    /** The rows whose knob has a value. */
    public static List<Row> where(List<Row> rows, Column knob, Object value) {
        return rows.stream()
                .filter(row -> row.text(knob.key()).equals(value.toString()))
                .toList();
    }

    /** The first of the rows; an empty row if there is none. */
    public static Row first(List<Row> rows) {
        return rows.isEmpty() ? new Row() : rows.get(0);
    }

    /** A claim about a row, followed by what tells that row from the others. */
    public static String about(String claim, Row row) {
        return row.text(CASE).isEmpty() ? claim : claim + " (" + row.text(CASE) + ")";
    }

    /** A knob's value as it reads in a list of several: a bare count needs its noun. */
    public static String words(Column knob, Row point) {
        String noun = knob.label().toLowerCase(Locale.ROOT);
        if (knob.unit() != Unit.COUNT) {
            return knob.show(point);
        }
        return knob.show(point) + " " + (point.number(knob.key()) == 1 ? noun.replaceFirst("s\\b", "") : noun);
    }

    private String name(Row point) {
        return varied.stream().map(knob -> words(knob, point)).collect(Collectors.joining(", "));
    }
}
