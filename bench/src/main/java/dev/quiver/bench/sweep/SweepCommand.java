package dev.quiver.bench.sweep;

import dev.quiver.bench.cli.AllocatorOptions;
import dev.quiver.bench.cli.EffortOptions;
import dev.quiver.bench.cli.OutputOptions;
import dev.quiver.bench.read.ClassArchive;
import dev.quiver.bench.read.Dataset;
import dev.quiver.bench.read.Reading;
import dev.quiver.bench.read.Workload;
import dev.quiver.bench.read.WorkloadOptions;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.runner.Cleanup;
import dev.quiver.bench.runner.Contender;
import dev.quiver.bench.runner.Effort;
import dev.quiver.bench.runner.JmhRunner;
import dev.quiver.bench.runner.Job;
import dev.quiver.bench.runner.Progress;
import dev.quiver.internal.Allocators;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Answers "which batch size and which allocator?". */
@Command(
        name = "sweep",
        description = {
            "Vary batch size against allocator, and recommend both.",
            "Each workload flag takes several values, with commas or repeated: --batch-size 1m,16m --threads 1,all."
                    + " Batches run from 64k to 256m unless you give sizes."
        },
        sortOptions = false,
        modelTransformer = WorkloadOptions.class)
public final class SweepCommand implements Callable<Integer> {
    private static final List<String> SIZES = List.of("64k", "256k", "1m", "4m", "16m", "64m", "256m");
    private static final List<String> QUICK_SIZES = List.of("64k", "4m", "64m");
    private static final List<String> QUICK_ALLOCATORS = List.of(Allocators.NETTY, Reading.ARENA, Reading.MAP);

    /** Left out by default, to keep a sweep to minutes; {@code compare} has them all. */
    private static final Set<String> SPECIALISTS =
            Set.of(Contender.NETTY_TUNED, "NettyPooled", "NettyAdaptive", "Direct", "Mmap");

    private static final Effort FULL = new Effort(3, Duration.ofMillis(700), 3, Duration.ofMillis(250));
    private static final Effort QUICK = new Effort(1, Duration.ofMillis(300), 3, Duration.ofMillis(100));

    /** Writing a point's data, checking it, and the cold pass of each fork. */
    private static final double SECONDS_PER_POINT = 2;

    @Spec
    private CommandSpec spec;

    @Parameters(
            arity = "0..1",
            paramLabel = "FILE",
            description =
                    "An Arrow or Feather file, which is re-batched into temporary copies (default: 1 KiB binaries).")
    private @Nullable Path file;

    @Mixin
    private AllocatorOptions allocators;

    @Mixin
    private OutputOptions output;

    @Mixin
    private EffortOptions effortOptions;

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Workload> workloads = WorkloadOptions.all(spec, file != null);
        List<Contender> contenders = contenders();
        Effort effort = effortOptions.choose(FULL, QUICK);
        if (file != null) {
            output.protect(file);
        }
        try (Dataset original = file == null ? null : Dataset.of(file, Workload.DEFAULT)) {
            Plan plan = new Plan(original, workloads, effortOptions.quick() ? QUICK_SIZES : SIZES);
            int points = plan.points().size();
            Progress.say("Sweeping " + points + " points under " + contenders.size() + " allocators. Estimate: "
                    + Progress.about(points * (contenders.size() * effort.seconds() + SECONDS_PER_POINT))
                    + ". Ctrl-C keeps the finished points.");
            ClassArchive.prepare(points * contenders.size() * effort.forks());
            Report report = SweepReport.of(plan, effort, measure(plan, contenders, effort));
            output.emit(report);
            return Reading.exitCode(report.results());
        }
    }

    private List<Contender> contenders() throws IOException {
        allocators.loadClassPath();
        Stream<String> usual = Stream.concat(
                Contender.names().stream().filter(name -> !SPECIALISTS.contains(name)), Reading.EXTRAS.stream());
        return allocators.chosen(effortOptions.quick() ? QUICK_ALLOCATORS : usual.toList(), Reading.EXTRAS);
    }

    /** A point at a time, so that only one copy of the data exists and Ctrl-C finds whole points finished. */
    private static List<Row> measure(Plan plan, List<Contender> contenders, Effort effort)
            throws IOException, InterruptedException {
        List<Row> rows = new ArrayList<>();
        try (Progress progress = new Progress(plan.points().size() * contenders.size() * effort.forks())) {
            for (Workload point : plan.points()) {
                if (Cleanup.interrupted()) {
                    break;
                }
                try (Dataset data = plan.dataset(point)) {
                    Row where = plan.coordinates(point);
                    List<Job> jobs = new ArrayList<>();
                    for (Contender contender : contenders) {
                        jobs.add(Reading.job(data, point, contender.name())
                                .label(Plan.BATCH.show(where) + " " + plan.variant(where) + contender.name()));
                    }
                    Reading.rows(JmhRunner.run(jobs, effort, progress))
                            .forEach(row -> rows.add(new Row().putAll(where).putAll(row)));
                }
            }
        }
        return rows;
    }
}
