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
import dev.quiver.bench.runner.Contender;
import dev.quiver.bench.runner.Effort;
import dev.quiver.bench.runner.Estimate;
import dev.quiver.bench.runner.JmhRunner;
import dev.quiver.bench.runner.Job;
import dev.quiver.bench.runner.Outcome;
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
    private static final Effort FULL = new Effort(3, Duration.ofMillis(1800), 2, Duration.ofMillis(400));
    private static final Effort QUICK = new Effort(1, Duration.ofMillis(1500), 3, Duration.ofMillis(100));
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
        List<String> names = allocators.chosen(List.of("Arena")).stream()
                .map(Contender::name)
                .toList();
        Report.Builder report = Report.builder("study", "allocation: allocate, write and free through RootAllocator")
                .input("study", "allocation")
                .columns(
                        Column.key("case", "Case"),
                        Column.key("allocator", "Allocator"),
                        Column.lower("nanos", "Per buffer", Unit.NANOS),
                        Column.of("floorNanos", "Floor", Unit.NANOS),
                        Column.lower(Roots.RATIO, "Against floor", Unit.RATIO),
                        Column.of(Roots.SYSTEM_CALLS, "System calls", Unit.NUMBER))
                .chart(Chart.bars("Time against the floor", "case", Roots.RATIO).by("allocator"))
                .note("Time is wall time over the buffers of all threads. The floor is a manager that hands each thread"
                        + " the same warm memory and frees none; the two take turns of 4 ms in one JVM. System calls"
                        + " are the pool's, in a measured iteration.");
        boolean failed = false;
        for (Outcome<Job> outcome :
                JmhRunner.run(Job.cross(points(), Job.ALLOCATOR, names), effort.choose(FULL, QUICK))) {
            report.row(row(outcome));
            failed |= outcome.failure().isPresent();
        }
        output.emit(report.build());
        return failed ? 1 : 0;
    }

    private static Row row(Outcome<Job> outcome) {
        Row row = new Row()
                .put("case", outcome.subject().label())
                .put("allocator", outcome.subject().allocator());
        return outcome.failure()
                .map(row::failed)
                .orElseGet(() -> row.put(Row.FORKS, outcome.forks())
                        .put("nanos", nanosEach(outcome.estimate(Turns.OWN_RATE)))
                        .put(
                                "floorNanos",
                                nanosEach(outcome.estimate(Turns.FLOOR_RATE)).mean())
                        .put(Roots.RATIO, outcome.estimate(Roots.RATIO))
                        .put(Roots.SYSTEM_CALLS, outcome.mean(Roots.SYSTEM_CALLS)));
    }

    /** The reciprocal, with the same relative error. */
    private static Estimate nanosEach(Estimate perSecond) {
        return perSecond.times(NANOS_PER_SECOND / (perSecond.mean() * perSecond.mean()));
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
                            .jvmFlags(heapFlags(0))
                            .label(shown + ", " + count + (count == 1 ? " thread" : " threads")
                                    + (where == Freed.HERE ? "" : ", freed elsewhere")));
                }
            }
        }
        for (int count : or(live, List.of(1_000, 1_000_000), List.of())) {
            if (count > 0) {
                points.add(Job.of(AllocationBenchmark.class, "amongLive")
                        .param("live", count)
                        .jvmFlags(heapFlags(count))
                        .label("among " + count + " live"));
            }
        }
        return points;
    }

    /** Fixed, since a heap that grows is pre-touched inside a timed iteration. A live buffer takes under 1 kB of it. */
    private static String[] heapFlags(int liveBuffers) {
        int mebibytes = 256 + liveBuffers / 1000;
        return new String[] {"-Xms" + mebibytes + "m", "-Xmx" + mebibytes + "m"};
    }

    private <T> List<T> or(List<T> given, List<T> full, List<T> quick) {
        if (!given.isEmpty()) {
            return given;
        }
        return effort.quick() ? quick : full;
    }
}
