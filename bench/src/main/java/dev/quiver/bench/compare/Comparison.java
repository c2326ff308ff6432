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
import org.jspecify.annotations.Nullable;

/** Runs a plan, on the built-in data or on the user's file. */
public final class Comparison implements AutoCloseable {
    /** Saving classes takes about as long as it saves in this many forks. */
    private static final int BREAK_EVEN_FORKS = 6;

    /** For a forecast: what a fork spends on its cold pass and on becoming steady, beyond its least warm-up. */
    private static final double COLD_SECONDS = 1;

    private final Optional<Dataset> original;
    private final Datasets datasets;
    private final Rounds rounds;
    private final Results results = new Results();
    private final Map<Setting, JobForks> forksBySetting = new LinkedHashMap<>();
    private final Map<Setting, Dataset> starts = new LinkedHashMap<>();
    private final Set<String> notes = new LinkedHashSet<>();

    /** @param original the user's file, or empty for the built-in data */
    public Comparison(Optional<Dataset> original, Rounds rounds) {
        this.original = original;
        this.rounds = rounds;
        datasets = new Datasets(original);
    }

    /** With the columns that any {@code --select} names. */
    static Optional<Dataset> read(@Nullable Path file, Request request) throws IOException {
        Selection needed = new Selection(request.list(Workload.SELECT, List.of()).stream()
                .flatMap(each -> each.names().stream())
                .distinct()
                .toList());
        return file == null ? Optional.empty() : Optional.of(Dataset.of(file, needed));
    }

    /** The data that the first setting started from. */
    Dataset first() {
        return starts.values().iterator().next();
    }

    /** What the forks of a setting were given. */
    Input input(Setting setting) {
        return requireNonNull(forksBySetting.get(setting)).input();
    }

    /** Whether a setting's forks take so long that few rows should be run unasked. */
    boolean isSlow(Setting setting) {
        return setting.job().isSlow(datasets.asItIs(setting), setting.workload());
    }

    /** Of several jobs, one that does not suit the data is left out. */
    public Results run(Plan plan) throws IOException, InterruptedException {
        double seconds = expect(plan);
        for (Plan.Turn turn : plan.turns()) {
            try {
                boolean first = forksBySetting.isEmpty();
                for (Setting setting : turn.settings()) {
                    open(setting);
                }
                if (first) {
                    forecast(plan.grid(), seconds);
                }
                if (plan.forks() > BREAK_EVEN_FORKS) {
                    forksAt(turn.points().get(0)).saveClasses();
                }
                measure(plan, turn);
                if (turn.rests()
                        && turn.settings().stream()
                                .noneMatch(setting ->
                                        isSlow(setting) || input(setting).data().isEmpty())) {
                    rest(turn);
                }
            } catch (BadInputException e) {
                if (!plan.grid().varied().contains(Jobs.KNOB) || starts.isEmpty()) {
                    throw e;
                }
                notes.add("Left out: " + e.getMessage());
            }
            close();
            if (Cleanup.interrupted()) {
                break;
            }
        }
        return results;
    }

    /** Adds the knobs that do not vary to a report's input, and the notes that say how to read the figures. */
    public void describe(Report.Builder report, Plan plan) {
        Grid grid = plan.grid();
        Point first = forksBySetting.values().stream()
                .findFirst()
                .map(forks -> forks.input().workload().given())
                .orElse(Point.EMPTY);
        // Among jobs, a knob that only some of them obey has not been varied.
        Workload.PLAIN
                .with(grid.points().get(0).only(Jobs.KNOB::equals))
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
        plan.turns().get(0).effort().describe(report);
    }

    /** Deletes the temporary files. */
    @Override
    public void close() throws IOException {
        for (JobForks forks : forksBySetting.values()) {
            forks.close();
        }
        datasets.close();
    }

    /** Refuses what has no room, announces the forks, and returns the seconds that all should take. */
    private double expect(Plan plan) throws IOException {
        double seconds = 0;
        for (Plan.Turn turn : plan.turns()) {
            for (Setting setting : original.isEmpty() ? turn.settings() : List.<Setting>of()) {
                setting.workload().shape().requireRoom(setting.workload());
            }
            for (Point point : turn.points()) {
                double each = forkSeconds(Setting.at(point), turn.effort());
                rounds.expect(turn.effort().forks(), each);
                seconds += turn.effort().forks() * each;
            }
        }
        return seconds;
    }

    private void open(Setting setting) throws IOException {
        BatchJob job = setting.job();
        Dataset data = datasets.of(setting);
        starts.put(setting, data);
        if (data.isEmpty() && !job.equals(Jobs.READ)) {
            throw new BadInputException(data.name() + " is an empty table, so --job " + job + " has nothing to do.");
        }
        JobForks forks = new JobForks(job, data, setting.workload());
        forksBySetting.put(setting, forks);
        notes.add(job.note);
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

    private void measure(Plan plan, Plan.Turn turn) throws IOException, InterruptedException {
        Effort effort = turn.effort();
        Function<Point, String> label = point -> plan.grid().about(point.get(Contender.KNOB), point);
        List<String> unsteady = new ArrayList<>();
        for (Outcome<Point> outcome : rounds.run(
                turn.points(),
                effort.forks(),
                label,
                point -> forksAt(point).run(point.get(Contender.KNOB), effort, plan.adjust()))) {
            Point point = outcome.subject();
            Row row = point.row(List.of(Contender.KNOB)).put(Jobs.KNOB.key(), Jobs.at(point).name);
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
    private void rest(Plan.Turn turn) throws InterruptedException {
        List<Point> measured = turn.points().stream()
                .filter(point -> results.at(point).number(Figures.PEAK_RESIDENT.key()) > 0)
                .toList();
        for (Outcome<Point> outcome : rounds.sideBySide(
                measured,
                point -> forksAt(point).processBytes(results.at(point)),
                "what each holds once idle",
                point -> forksAt(point).rest(point.get(Contender.KNOB)))) {
            results.at(outcome.subject()).putRounded(Figures.RESTING.key(), outcome.mean(Figures.RESTING.key()));
            notes.add(JobForks.REST_NOTE);
        }
    }

    private static void forecast(Grid grid, double seconds) {
        long settings = grid.points().stream().map(Setting::at).distinct().count();
        Progress.say("Measuring " + grid.points().size() + " rows" + (settings > 1 ? " at " + settings + " points" : "")
                + ". Estimate: " + Progress.about(seconds) + ". Ctrl-C keeps what has finished.");
    }

    /** A slow job mostly takes all of its warm-up. */
    private double forkSeconds(Setting setting, Effort effort) {
        Duration unsteady = isSlow(setting) ? effort.longestWarmup().minus(effort.warmup()) : Duration.ZERO;
        return effort.withForks(1).seconds() + COLD_SECONDS + unsteady.toMillis() / 1e3;
    }

    private JobForks forksAt(Point point) {
        return requireNonNull(forksBySetting.get(Setting.at(point)));
    }
}
