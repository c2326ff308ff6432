package dev.quiver.bench.alloc;

import dev.quiver.bench.cli.AllocatorOptions;
import dev.quiver.bench.cli.BadInputException;
import dev.quiver.bench.cli.EffortOptions;
import dev.quiver.bench.cli.OutputOptions;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.runner.Effort;
import dev.quiver.bench.runner.Estimate;
import dev.quiver.bench.runner.JmhRunner;
import dev.quiver.bench.runner.Job;
import dev.quiver.bench.runner.Outcome;
import dev.quiver.bench.runner.Sample;
import dev.quiver.internal.Units;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Sets each allocator against the floor that Arrow's own accounting makes. */
@Command(name = "allocation", description = "What does an allocator add to Arrow's own cost per buffer?")
public final class AllocationStudy implements Callable<Integer> {
    private static final Effort FULL = new Effort(3, Duration.ofMillis(1000), 2, Duration.ofMillis(400));
    private static final Effort QUICK = new Effort(1, Duration.ofMillis(500), 3, Duration.ofMillis(100));
    private static final double NANOS_PER_SECOND = 1e9;

    enum Freed {
        HERE,
        ELSEWHERE
    }

    @Option(
            names = "--sizes",
            split = ",",
            paramLabel = "SIZE",
            description = "Buffer sizes, or random for 8 B to 64 KiB (default: 1k,64k,random,8m).")
    private List<String> sizes = List.of();

    @Option(
            names = "--threads",
            split = ",",
            paramLabel = "N",
            description = "Threads that allocate (default: 1, all cores and 10).")
    private List<Integer> threads = List.of();

    @Option(
            names = "--freed",
            split = ",",
            paramLabel = "here|elsewhere",
            description = "On the allocating thread, or on another (default: both).")
    private List<Freed> freed = List.of(Freed.values());

    @Option(
            names = "--live",
            split = ",",
            paramLabel = "N",
            description = "Also measure among this many live buffers; 0 for not (default: 1000,1000000).")
    private List<Integer> live = List.of();

    @Mixin
    private AllocatorOptions allocators;

    @Mixin
    private EffortOptions effort;

    @Mixin
    private OutputOptions output;

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<String> names = new ArrayList<>(List.of(SharedRoot.NOTHING));
        allocators.chosen(List.of("Arena")).forEach(contender -> names.add(contender.name()));
        List<Job> jobs = new ArrayList<>();
        for (Job point : points()) {
            names.forEach(name -> jobs.add(point.allocator(name).label(point.label() + ": " + name)));
        }
        Report.Builder report = Report.builder("study", "allocation: allocate, write and free through RootAllocator")
                .input("study", "allocation")
                .columns(
                        Column.key("case", "Case"),
                        Column.key("allocator", "Allocator"),
                        Column.lower("nanos", "Per buffer", Unit.NANOS),
                        Column.of("ratio", "vs nothing", Unit.RATIO),
                        Column.of(SharedRoot.SYSTEM_CALLS, "System calls", Unit.NUMBER))
                .chart(Chart.bars("Time against a manager that does nothing", "case", "ratio")
                        .by("allocator"))
                .note("Time is wall time divided by the buffers of all threads. 'nothing' hands each thread the same"
                        + " warm memory and frees none. System calls are the pool's, in a measured iteration.");
        Estimate floor = Estimate.of();
        boolean failed = false;
        for (Outcome<Job> outcome : JmhRunner.run(jobs, effort.choose(FULL, QUICK))) {
            Job job = outcome.subject();
            Estimate rate = outcome.estimate(Sample.SCORE);
            floor = job.allocator().equals(SharedRoot.NOTHING) ? rate : floor;
            Row row = new Row().put("case", job.label().split(": ", 2)[0]).put("allocator", job.allocator());
            failed |= outcome.failure().isPresent();
            report.row(outcome.failure()
                    .map(row::failed)
                    .orElseGet(() -> row)
                    .put(Row.FORKS, outcome.forks())
                    .put("nanos", rate.times(NANOS_PER_SECOND / (rate.mean() * rate.mean())))
                    .put("ratio", floor.mean() / rate.mean())
                    .put(SharedRoot.SYSTEM_CALLS, outcome.mean(SharedRoot.SYSTEM_CALLS)));
        }
        output.emit(report.build());
        return failed ? 1 : 0;
    }

    private List<Job> points() {
        int cores = Runtime.getRuntime().availableProcessors();
        if (Stream.concat(threads.stream().map(count -> count - 1), live.stream())
                .anyMatch(count -> count < 0)) {
            throw new BadInputException("--threads must be 1 or more, and --live 0 or more.");
        }
        List<Job> points = new ArrayList<>();
        for (Freed where : freed) {
            for (int count : or(threads, Stream.of(1, cores, 10).distinct().toList(), List.of(1))) {
                for (String size : or(sizes, List.of("1k", "64k", Writer.RANDOM, "8m"), List.of("1k", Writer.RANDOM))) {
                    String shown =
                            size.equals(Writer.RANDOM) ? size : Units.formatBytes(Units.parseBytes("--sizes", size));
                    points.add(Job.of(AllocationBenchmark.class, where == Freed.HERE ? "freedHere" : "freedElsewhere")
                            .param("size", size)
                            .threads(count)
                            .label(shown + ", " + count + (count == 1 ? " thread" : " threads")
                                    + (where == Freed.HERE ? "" : ", freed elsewhere")));
                }
            }
        }
        for (int count : or(live, List.of(1_000, 1_000_000), List.of())) {
            if (count > 0) {
                points.add(Job.of(AllocationBenchmark.class, "amongLive")
                        .param("live", count)
                        .jvmFlags("-Xms" + (512 + count / 1000) + "m", "-Xmx" + (512 + count / 1000) + "m")
                        .label("among " + count + " live"));
            }
        }
        return points;
    }

    private <T> List<T> or(List<T> given, List<T> full, List<T> quick) {
        if (!given.isEmpty()) {
            return given;
        }
        return effort.quick() ? quick : full;
    }
}
