package dev.quiver.bench.job;

import static java.util.Objects.requireNonNull;

import dev.quiver.bench.job.batch.Contest;
import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.job.read.ReadBenchmark;
import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.JmhTrial;
import dev.quiver.bench.measure.Outcome;
import dev.quiver.bench.measure.Point;
import dev.quiver.bench.measure.Progress;
import dev.quiver.bench.measure.Ranking;
import dev.quiver.bench.measure.Results;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.report.Report;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a grid of jobs, workloads and rows, on the built-in data or on the user's file. */
public final class Comparison implements AutoCloseable {
    /** Saving classes takes about as long as it saves in this many forks. */
    private static final int BREAK_EVEN_FORKS = 6;

    /** For a forecast: what a fork spends on its cold pass and on becoming steady. */
    private static final double COLD_SECONDS = 1;

    private final @Nullable Dataset original;
    private final Results results = new Results();
    private Point fixed = Point.EMPTY;
    private final Set<String> notes = new LinkedHashSet<>();
    private @Nullable Rounds rounds;
    private @Nullable Dataset first;

    /** @param file null for the built-in data */
    public Comparison(@Nullable Path file) throws IOException {
        original = file == null ? null : Dataset.of(file);
    }

    public Optional<Dataset> original() {
        return Optional.ofNullable(original);
    }

    /** The data of the first point, before its job had them. */
    public Dataset firstData() {
        return requireNonNull(first);
    }

    /** All the points interleaved, for findings that set one workload against another. */
    public Results together(Grid grid, Effort effort, UnaryOperator<JmhTrial> adjust)
            throws IOException, InterruptedException {
        return measure(grid, List.of(grid.points()), point -> effort, adjust);
    }

    /** A job and workload at a time, so that only one copy of the data exists and Ctrl-C finds whole ones finished. */
    public Results inTurn(Grid grid, Function<Point, Effort> effort) throws IOException, InterruptedException {
        Map<Point, List<Point>> turns = grid.points().stream()
                .collect(Collectors.groupingBy(Comparison::setting, LinkedHashMap::new, Collectors.toList()));
        return measure(grid, List.copyOf(turns.values()), effort, trial -> trial);
    }

    /** Adds the knobs that do not vary to a report's input, and the notes that say how to read the figures. */
    public void describe(Report.Builder report, Grid grid) {
        Point.EMPTY
                .with(Workload.THREADS, 1)
                .with(fixed)
                .only(knob -> !grid.varied().contains(knob))
                .describe(report);
        report.note(
                "Gbps: loaded bytes, with a 95% interval over forks. Faults and kernel share are the whole process's,"
                        + " once warm. Resident sizes leave out the source. ceiling reuses its buffers with no allocator; map is ArrowFiles.map.");
        notes.forEach(report::note);
        if (!Forks.strayVariables().isEmpty()) {
            report.note("Kept from the forks: " + String.join(", ", Forks.strayVariables())
                    + ". Write settings as in Arena:limit=1g, and flags with --jvm-flags.");
        }
        requireNonNull(rounds).describe(report);
    }

    @Override
    public void close() {
        if (rounds != null) {
            rounds.close();
        }
    }

    private Results measure(
            Grid grid, List<List<Point>> groups, Function<Point, Effort> effort, UnaryOperator<JmhTrial> adjust)
            throws IOException, InterruptedException {
        for (Point point : original == null ? grid.points() : List.<Point>of()) {
            new Workload(point).shape().requireRoom(new Workload(point));
        }
        int forks = grid.points().stream()
                .mapToInt(point -> effort.apply(point).forks())
                .sum();
        Rounds all = new Rounds(forks);
        rounds = all;
        for (List<Point> group : groups) {
            Map<Point, Dataset> files = new HashMap<>();
            Map<Point, Contest> contests = new HashMap<>();
            try {
                for (Point setting :
                        group.stream().map(Comparison::setting).distinct().toList()) {
                    contests.put(setting, contest(setting, files));
                }
                if (results.rows().isEmpty()) {
                    forecast(grid, effort);
                }
                for (Contest contest : forks > BREAK_EVEN_FORKS ? contests.values() : List.<Contest>of()) {
                    contest.saveClasses();
                }
                run(
                        all,
                        grid,
                        group,
                        effort.apply(group.get(0)),
                        point -> requireNonNull(contests.get(setting(point))),
                        adjust);

            } finally {
                for (Closeable part : Stream.<Closeable>concat(contests.values().stream(), files.values().stream())
                        .toList()) {
                    part.close();
                }
            }
            if (Cleanup.interrupted()) {
                break;
            }
        }
        results.contests()
                .values()
                .forEach(rows -> Ranking.of(rows, Figures.GBPS).putRatios());
        return results;
    }

    private void run(
            Rounds all,
            Grid grid,
            List<Point> group,
            Effort effort,
            Function<Point, Contest> contests,
            UnaryOperator<JmhTrial> adjust)
            throws IOException, InterruptedException {

        Function<Point, String> label = point -> grid.about(point.get(Contender.KNOB), point);
        for (Outcome<Point> outcome : all.run(
                group,
                effort.forks(),
                label,
                point -> contests.apply(point).run(point.get(Contender.KNOB), effort, adjust))) {
            Point point = outcome.subject();
            results.put(
                    point,
                    point.row(List.of(Contender.KNOB))
                            .putAll(contests.apply(point).row(outcome)));
        }
    }

    /** Workloads that differ only in how the data are read share a file. */
    private Contest contest(Point setting, Map<Point, Dataset> files) throws IOException {
        Point stored =
                setting.only(knob -> Workload.OF_BATCHES.contains(knob) || Workload.OF_BUILT_IN_DATA.contains(knob));
        Dataset data = files.get(stored);
        if (data == null) {
            data = dataset(new Workload(setting));
            files.put(stored, data);
        }
        Contest contest = new Contest(new ReadBenchmark(), data, new Workload(setting));
        if (first == null) {
            first = data;
            fixed = contest.workload().given();
        }
        return contest;
    }

    private Dataset dataset(Workload workload) throws IOException {
        if (original == null) {
            return Dataset.generate(workload);
        }
        if (original.isEmpty() || !workload.setsBatches()) {
            return original;
        }
        notes.add("The forks read an uncompressed copy of the file's first rows, about 256 MiB or three batches.");
        return original.copy(workload);
    }

    private static Point setting(Point point) {
        return point.without(Contender.KNOB);
    }

    private static void forecast(Grid grid, Function<Point, Effort> effort) {
        double seconds = grid.points().stream()
                .map(effort)
                .mapToDouble(one -> one.seconds() + one.forks() * COLD_SECONDS)
                .sum();
        long settings =
                grid.points().stream().map(Comparison::setting).distinct().count();
        Progress.say("Measuring " + grid.points().size() + " rows" + (settings > 1 ? " at " + settings + " points" : "")
                + ". Estimate: " + Progress.about(seconds) + ". Ctrl-C keeps what has finished.");
    }
}
