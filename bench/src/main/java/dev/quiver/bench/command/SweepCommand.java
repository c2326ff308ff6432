package dev.quiver.bench.command;

import dev.quiver.bench.job.Comparison;
import dev.quiver.bench.job.Workloads;
import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Results;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.internal.Allocators;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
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
public final class SweepCommand implements Callable<Integer> {
    private static final List<Long> SIZES = kibibytes(64, 256, 1 << 10, 4 << 10, 16 << 10, 64 << 10, 256 << 10);
    private static final List<Long> QUICK_SIZES = kibibytes(64, 4 << 10, 64 << 10);
    private static final List<String> QUICK_ALLOCATORS = List.of(Allocators.NETTY, Contender.ARENA, Figures.MAP);

    /** Left out by default, to keep a sweep to minutes; {@code compare} has them all. */
    private static final Set<String> SPECIALISTS =
            Set.of(Contender.NETTY_TUNED, "NettyPooled", "NettyAdaptive", "Direct", "Mmap");

    private static final Effort FULL = Effort.of(3, 400, 3, 250);
    private static final Effort QUICK = Effort.of(1, 200, 3, 100);

    @Parameters(
            arity = "0..1",
            paramLabel = "FILE",
            description =
                    "An Arrow or Feather file, which is re-batched into temporary copies (default: 1 KiB binaries).")
    private @Nullable Path file;

    @Mixin
    private MeasureOptions options;

    @Mixin
    private OutputOptions output;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Request request = options.request();
        Grid settings = Workloads.all(request, file != null);
        Effort effort = request.effort(FULL, QUICK);
        if (file != null) {
            output.protect(file);
        }
        try (Comparison comparison = new Comparison(file)) {
            SweepPlan plan = new SweepPlan(comparison.original(), settings, request.choose(SIZES, QUICK_SIZES));
            List<String> usual = Stream.concat(
                            Contender.names().stream().filter(name -> !SPECIALISTS.contains(name)),
                            Figures.EXTRA_ROWS.stream())
                    .toList();
            Grid grid = plan.grid()
                    .by(
                            Contender.KNOB,
                            request.allocators(request.choose(usual, QUICK_ALLOCATORS), Figures.EXTRA_ROWS));
            Results results = comparison.inTurn(grid, point -> effort);
            Dataset data = comparison.original().orElseGet(comparison::firstData);
            Report.Builder report = Report.builder("sweep", "Batch size against allocator, reading " + data.name());
            data.describe(report);
            comparison.describe(report, grid);
            effort.describe(report);
            List<Row> rows = results.points()
                    .map(point -> plan.coordinates(point).putAll(results.at(point)))
                    .toList();
            output.emit(SweepReport.of(report, plan, rows));
            return Figures.exitCode(rows);
        }
    }

    private static List<Long> kibibytes(long... counts) {
        return LongStream.of(counts).mapToObj(count -> count << 10).toList();
    }
}
