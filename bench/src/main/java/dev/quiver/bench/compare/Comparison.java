package dev.quiver.bench.compare;

import static java.util.Objects.requireNonNull;

import dev.quiver.bench.job.Jobs;
import dev.quiver.bench.job.batch.BatchJob;
import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.job.batch.Input;
import dev.quiver.bench.job.batch.JobForks;
import dev.quiver.bench.job.batch.Pyarrow;
import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.job.data.Selection;
import dev.quiver.bench.job.data.StockReading;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.JmhTrial;
import dev.quiver.bench.measure.Load;
import dev.quiver.bench.measure.Outcome;
import dev.quiver.bench.measure.Point;
import dev.quiver.bench.measure.Progress;
import dev.quiver.bench.measure.Ranking;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Results;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Runs a grid of jobs, workloads and rows, on the built-in data or on the user's file. A setting is a point less its row. */
public final class Comparison implements AutoCloseable {
    /** Saving classes takes about as long as it saves in this many forks. */
    private static final int BREAK_EVEN_FORKS = 6;

    /** For a forecast: what a fork spends on its cold pass and on becoming steady, beyond its least warm-up. */
    private static final double COLD_SECONDS = 1;

    /** Forks that rest side by side may take this part of the memory. */
    private static final int RESTING_IN_MEMORY = 2;

    private final Optional<Dataset> original;
    private final Datasets datasets;
    private final Rounds rounds = new Rounds();
    private final Results results = new Results();
    private final Map<Point, JobForks> forksBySetting = new LinkedHashMap<>();
    private final Map<Point, Dataset> starts = new LinkedHashMap<>();
    private final Set<String> notes = new LinkedHashSet<>();

    /** @param file null for the built-in data */
    public Comparison(@Nullable Path file, Request request) throws IOException {
        Selection needed = new Selection(request.list(Workload.SELECT, List.of()).stream()
                .flatMap(each -> each.names().stream())
                .distinct()
                .toList());
        original = file == null ? Optional.empty() : Optional.of(Dataset.of(file, needed));
        datasets = new Datasets(original);
    }

    public Optional<Dataset> original() {
        return original;
    }

    /** The data that a report's input tells of: the user's file, unless a setting gave the batches. */
    public Dataset described(Point setting) {
        return original.filter(data -> !new Workload(setting).setsBatches() || starts.isEmpty())
                .orElseGet(() -> starts.values().iterator().next());
    }

    /** What the forks of a setting were given. */
    public Input input(Point setting) {
        return forksAt(setting).input();
    }

    public Load load() {
        return rounds.load();
    }

    /** Whether a setting's forks take so long that few rows should be run unasked. */
    public boolean isSlow(Point setting) {
        return Jobs.at(setting).isSlow(datasets.asItIs(setting), new Workload(setting));
    }

    /** All the points interleaved, for findings that set one workload against another. */
    public Results together(Grid grid, Effort effort, UnaryOperator<JmhTrial> adjust)
            throws IOException, InterruptedException {
        expect(grid, point -> effort);
        prepare(grid, grid, point -> effort);
        run(grid, grid.points(), effort, adjust);
        return results;
    }

    /**
     * A setting at a time, so that only one copy of the data exists and Ctrl-C finds whole ones finished. Of several
     * jobs, one that does not suit the data is left out.
     *
     * @param rests at which settings to find what each row holds once idle
     */
    public Results inTurn(Grid grid, Function<Point, Effort> effort, Predicate<Point> rests)
            throws IOException, InterruptedException {
        expect(grid, effort);
        for (Point setting : settings(grid)) {
            Grid turn = grid.without(point -> !setting(point).equals(setting));
            try {
                prepare(grid, turn, effort);
                run(grid, turn.points(), effort.apply(setting), trial -> trial);
                if (rests.test(setting)
                        && !isSlow(setting)
                        && !input(setting).data().isEmpty()) {
                    rest(turn);
                }
            } catch (BadInputException e) {
                if (!grid.varied().contains(Jobs.KNOB) || starts.isEmpty()) {
                    throw e;
                }
                notes.add("Left out: " + e.getMessage());
            }
            deleteFiles();
            if (Cleanup.interrupted()) {
                break;
            }
        }
        return results;
    }

    /** Adds the knobs that do not vary to a report's input, and the notes that say how to read the figures. */
    public void describe(Report.Builder report, Grid grid) {
        Point first = forksBySetting.values().stream()
                .findFirst()
                .map(forks -> forks.input().workload().given())
                .orElse(Point.EMPTY);
        // Among jobs, a knob that only some of them obey has not been varied.
        Workload.PLAIN
                .with(first)
                .only(knob -> grid.points().stream()
                                .filter(point -> point.has(knob))
                                .map(point -> point.field(knob))
                                .distinct()
                                .count()
                        < 2)
                .describe(report);
        report.note(
                "Gbps: loaded bytes, with a 95% interval over forks. Faults and kernel share are the whole process's,"
                        + " once warm. Resident sizes leave out the source. Before its cold pass, each fork touches and frees three"
                        + " batches of small pages and three of huge ones, so that all rows start on the same free memory. A pool with no limit of its own runs under limit=jvm.");
        notes.forEach(report::note);
        Forks.describe(report);
        rounds.describe(report);
    }

    @Override
    public void close() throws IOException {
        rounds.close();
        deleteFiles();
    }

    private void expect(Grid grid, Function<Point, Effort> effort) throws IOException {
        for (Point setting : original.isEmpty() ? settings(grid) : List.<Point>of()) {
            new Workload(setting).shape().requireRoom(new Workload(setting));
        }
        for (Point point : grid.points()) {
            rounds.expect(effort.apply(point).forks(), forkSeconds(setting(point), effort.apply(point)));
        }
    }

    /** Makes the data of a part of the grid. */
    private void prepare(Grid grid, Grid part, Function<Point, Effort> effort)
            throws IOException, InterruptedException {
        boolean first = forksBySetting.isEmpty();
        for (Point setting : settings(part)) {
            open(setting);
        }
        if (first) {
            forecast(grid, effort);
        }
        if (forks(grid, effort) > BREAK_EVEN_FORKS) {
            forksAt(part.points().get(0)).saveClasses();
        }
    }

    private void deleteFiles() throws IOException {
        for (JobForks forks : forksBySetting.values()) {
            forks.close();
        }
        datasets.close();
    }

    private void open(Point setting) throws IOException {
        BatchJob job = Jobs.at(setting);
        Dataset data = datasets.of(setting);
        starts.put(setting, data);
        if (data.isEmpty() && !job.equals(Jobs.READ)) {
            throw new BadInputException(data.name() + " is an empty table, so --job " + job + " has nothing to do.");
        }
        JobForks forks = new JobForks(job, data, new Workload(setting));
        forksBySetting.put(setting, forks);
        notes.add(job.note());
        if (original.isPresent() && datasets.asItIs(setting).isEmpty()) {
            notes.add((job.readsStoredData()
                            ? "Batches of another size or codec are"
                            : "build, write and flight start from")
                    + " a temporary copy of the file's first rows, about 256 MiB or three batches, "
                    + (job.readsStoredData() ? "in the file's codec unless --codec names another." : "uncompressed."));
            if (job.readsStoredData() && StockReading.storage(original.get()).linked()) {
                notes.add(
                        "The file has linked LZ4 blocks, which stock Arrow decodes very slowly. Arrow Java wrote the copies, without them, so only compare on the file as it is shows that cost.");
            }
        }
        notes.addAll(forks.input().notes());
    }

    private void run(Grid grid, List<Point> points, Effort effort, UnaryOperator<JmhTrial> adjust)
            throws IOException, InterruptedException {
        Function<Point, String> label = point -> grid.about(point.get(Contender.KNOB), point);
        List<String> unsteady = new ArrayList<>();
        for (Outcome<Point> outcome : rounds.run(
                points,
                effort.forks(),
                label,
                point -> forksAt(point).run(point.get(Contender.KNOB), effort, adjust))) {
            Point point = outcome.subject();
            Row row = point.row(List.of(Contender.KNOB))
                    .put(Jobs.KNOB.key(), Jobs.at(point).name());
            results.put(point, row.putAll(forksAt(point).row(point.get(Contender.KNOB), outcome)));
            if (Boolean.FALSE.equals(row.get(Figures.STEADY))) {
                unsteady.add(label.apply(point));
            }
            if (point.is(Contender.KNOB, Pyarrow.ROW)) {
                notes.add(Pyarrow.NOTE);
            }
        }
        results.bySetting()
                .values()
                .forEach(rows -> Ranking.of(rows, Figures.GBPS).putRatios());
        if (!unsteady.isEmpty()) {
            notes.add("Speed was never steady in "
                    + Unit.SECONDS.show(effort.longestWarmup().toMillis() / 1e3)
                    + " of warm-up, in one fork or more of: " + String.join(", ", unsteady)
                    + ". A longer --warmup may change those rows.");
        }
    }

    /** One more fork of each row, many at once, since they time nothing and mostly wait. */
    private void rest(Grid turn) throws InterruptedException {
        List<Point> measured = turn.points().stream()
                .filter(point -> results.at(point).number(Figures.PEAK_RESIDENT.key()) > 0)
                .toList();
        double largestBytes = measured.stream()
                .mapToDouble(point -> forksAt(point).processBytes(results.at(point)))
                .max()
                .orElse(1);
        int atOnce = (int) Math.max(1, Workload.availableBytes() / (RESTING_IN_MEMORY * largestBytes));
        for (Outcome<Point> outcome : rounds.sideBySide(
                measured,
                atOnce,
                "what each holds once idle",
                point -> forksAt(point).rest(point.get(Contender.KNOB)))) {
            results.at(outcome.subject()).putRounded(Figures.RESTING.key(), outcome.mean(Figures.RESTING.key()));
            notes.add(JobForks.REST_NOTE);
        }
    }

    private void forecast(Grid grid, Function<Point, Effort> effort) {
        double seconds = grid.points().stream()
                .mapToDouble(point -> effort.apply(point).forks() * forkSeconds(setting(point), effort.apply(point)))
                .sum();
        int settings = settings(grid).size();
        Progress.say("Measuring " + grid.points().size() + " rows" + (settings > 1 ? " at " + settings + " points" : "")
                + ". Estimate: " + Progress.about(seconds) + ". Ctrl-C keeps what has finished.");
    }

    /** A slow job mostly takes all of its warm-up. */
    private double forkSeconds(Point setting, Effort effort) {
        Duration unsteady = isSlow(setting) ? effort.longestWarmup().minus(effort.warmup()) : Duration.ZERO;
        return effort.withForks(1).seconds() + COLD_SECONDS + unsteady.toMillis() / 1e3;
    }

    private JobForks forksAt(Point point) {
        return requireNonNull(forksBySetting.get(setting(point)));
    }

    private static int forks(Grid grid, Function<Point, Effort> effort) {
        return grid.points().stream()
                .mapToInt(point -> effort.apply(point).forks())
                .sum();
    }

    private static List<Point> settings(Grid grid) {
        return grid.points().stream().map(Comparison::setting).distinct().toList();
    }

    private static Point setting(Point point) {
        return point.without(Contender.KNOB);
    }
}
