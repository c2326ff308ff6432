package dev.quiver.bench.compare;

import dev.quiver.bench.job.Jobs;
import dev.quiver.bench.job.batch.BatchJob;
import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.job.batch.Pyarrow;
import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Results;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.report.Report;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Does one job or several on one dataset under each allocator. */
final class FileComparison {
    private static final Effort FULL = Effort.of(4, 400, 3, 200).warmingUpTo(4000);
    private static final Effort QUICK = Effort.of(1, 100, 3, 80).warmingUpTo(400);

    /** Where forks are slow. */
    private static final Effort SLOW = Effort.of(3, 400, 2, 250).warmingUpTo(4000);

    /** Where there are several jobs, all of which are to end in about ten minutes. */
    private static final Effort SEVERAL = SLOW.warmingUpTo(1900);

    /** As many forks as end within 30 s. */
    private static final int QUICK_FORKS_IN_ALL = 12;

    /** Student's t for two forks is 12.7, which makes an interval that says nothing. */
    private static final int FEWEST_USEFUL_FORKS = 3;

    private FileComparison() {}

    static Report.Builder run(@Nullable Path file, Request request, Rounds rounds)
            throws IOException, InterruptedException {
        List<BatchJob> jobs = Jobs.chosen(request);
        Grid settings = Workloads.under(jobs, new Grid(List.of(Workloads.one(request, file != null))));
        // Bad flags are refused before a large file is read.
        Workloads.byRow(settings, request, setting -> List.of());
        request.effort(FULL, QUICK);
        Optional<Dataset> original = Comparison.read(file, request);
        Setting first = Setting.at(settings.points().get(0));
        try (Comparison comparison = new Comparison(original, rounds)) {
            boolean sparing = jobs.size() > 1 || comparison.isSlow(first);
            Grid grid = Workloads.byRow(settings, request, setting -> {
                if (comparison.isSlow(setting) || (sparing && request.quick())) {
                    return Rows.few(setting, Figures.MAP, Pyarrow.ROW);
                }
                return sparing ? Rows.main(setting) : Rows.all(setting);
            });
            int forks =
                    Math.min(FULL.forks(), QUICK_FORKS_IN_ALL / grid.points().size());
            Effort quick = QUICK.withForks(sparing || forks < FEWEST_USEFUL_FORKS ? 1 : forks);
            Effort full = jobs.size() > 1 ? SEVERAL : sparing ? SLOW : FULL;
            Plan plan = Plan.inTurn(
                    grid,
                    job -> request.effort(job.effort(full), job.effort(quick)),
                    /* rests= */ job -> !request.quick() && job.equals(first.job()));
            Results results = comparison.run(plan);
            Dataset data =
                    original.filter(whole -> !first.workload().setsBatches()).orElseGet(comparison::first);
            Report.Builder report = Report.builder(
                    "compare",
                    (jobs.size() > 1 ? "Each job on" : jobs.get(0).doing) + " " + data.name()
                            + " under each allocator");
            data.describe(report);
            report.input("largestBatchBytes", data.largestBatchBytes());
            comparison.describe(report, plan);
            if (sparing && !request.has(Contender.KNOB)) {
                report.note("To save time, only the main rows were run. --allocators takes any others.");
            }
            return new ComparisonReport(report, comparison, results).build(jobs, data.isEmpty(), rounds.load());
        }
    }
}
