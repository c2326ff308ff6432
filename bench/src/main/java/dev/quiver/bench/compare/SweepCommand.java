package dev.quiver.bench.compare;

import static java.util.stream.Collectors.joining;

import dev.quiver.bench.cli.MeasureCommand;
import dev.quiver.bench.job.Jobs;
import dev.quiver.bench.job.batch.BatchJob;
import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Results;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Answers "which batch size and which allocator?". */
@Command(
        name = "sweep",
        description = {
            "Vary batch size against allocator, and recommend both.",
            "Each workload flag takes several values, with commas or repeated: --batch-size 1m,16m --threads 1,all."
                    + " Batches run from 64k to 256m unless you give sizes."
        },
        sortOptions = false,
        modelTransformer = CompareCommand.Flags.class)
public final class SweepCommand extends MeasureCommand {
    private static final List<Long> SIZES = kibibytes(64, 256, 1 << 10, 4 << 10, 16 << 10, 64 << 10, 256 << 10);
    private static final List<Long> QUICK_SIZES = kibibytes(64, 4 << 10, 64 << 10);

    private static final Effort FULL = Effort.of(3, 400, 3, 200).warmingUpTo(4000);
    private static final Effort QUICK = Effort.of(1, 200, 3, 100).warmingUpTo(800);

    @Parameters(
            arity = "0..1",
            paramLabel = "FILE",
            description =
                    "An Arrow or Feather file, which is re-batched into temporary copies (default: 1 KiB binaries).")
    private @Nullable Path file;

    @Override
    protected Report.Builder measure(Request request, Rounds rounds) throws IOException, InterruptedException {
        List<BatchJob> jobs = Jobs.chosen(request);
        Grid settings = Workloads.under(jobs, Workloads.all(request, file != null));
        // Bad flags are refused before a large file is read.
        Workloads.byRow(settings, request, setting -> List.of());
        request.effort(FULL, QUICK);

        Optional<Dataset> original = Comparison.read(file, request);
        try (Comparison comparison = new Comparison(original, rounds)) {
            SweepPoints points = new SweepPoints(original, settings, request.choose(SIZES, QUICK_SIZES));
            Grid grid = Workloads.byRow(
                    points.grid(),
                    request,
                    setting -> request.quick() || comparison.isSlow(setting)
                            ? Rows.few(setting, Figures.MAP)
                            : Rows.usual(setting));
            Plan plan = Plan.inTurn(
                    grid,
                    job -> request.effort(job.effort(FULL), job.effort(QUICK)),
                    /* rests= */ job -> !request.quick());
            Results results = comparison.run(plan);
            Dataset data = original.orElseGet(comparison::first);
            Report.Builder report = Report.builder(
                    "sweep",
                    "Batch size against allocator: "
                            + jobs.stream().map(job -> job.name).collect(joining(", ")) + " on " + data.name());
            data.describe(report);
            comparison.describe(report, plan);
            List<Row> rows = results.points()
                    .map(point -> points.coordinates(point).putAll(results.at(point)))
                    .toList();
            return SweepReport.of(report, points, rows, rounds.load());
        }
    }

    private static List<Long> kibibytes(long... counts) {
        return LongStream.of(counts).mapToObj(count -> count << 10).toList();
    }
}
