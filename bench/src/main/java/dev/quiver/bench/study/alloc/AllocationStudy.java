package dev.quiver.bench.study.alloc;

import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.JmhTrial;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Outcome;
import dev.quiver.bench.measure.Point;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Results;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.measure.WallRate;
import dev.quiver.bench.replay.pattern.Patterns;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.study.buffers.Sizes;
import dev.quiver.bench.study.common.Study;
import dev.quiver.bench.study.stall.Stall;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Sets each allocator against the floor that Arrow's own accounting makes. Nothing was published to set beside it. */
public final class AllocationStudy extends Study {
    private static final Effort FULL = Effort.of(3, 1800, 2, 400);
    private static final Effort QUICK = Effort.of(1, 1500, 3, 100);

    private enum Freed {
        HERE,
        ELSEWHERE
    }

    private enum Part {
        COST,
        MEMORY,
        STALLS
    }

    private static final Knob<Part> PART = Knob.choice("--parts", Part.class)
            .help("cost, memory or stalls (default: those whose flags are given, or else all).");
    private static final Knob<String> SIZE =
            Sizes.knob(Long.MAX_VALUE).help("Buffer sizes, or random for 8 B to 64 KiB (default: 1k,64k,random,8m).");
    private static final Knob<Integer> THREADS =
            JmhTrial.THREADS.help("Threads that allocate (default: 1, all cores and 10).");
    private static final Knob<Freed> FREED =
            Knob.choice("--freed", Freed.class).help("here, on the allocating thread, or elsewhere (default: both).");
    private static final Knob<Integer> LIVE = Knob.count("--live", 0, Integer.MAX_VALUE)
            .help("Also measure among this many live buffers; 0 for not (default: 1000,1000000).");

    private static final Column NANOS = Column.lower("nanos", "Per buffer", Unit.NANOS);
    private static final Column FLOOR = Column.of("floorNanos", "Floor", Unit.NANOS);

    public AllocationStudy() {
        super(
                "allocation",
                "What does an allocator add to Arrow's own cost per buffer, to memory and to waits?",
                "",
                List.of(PART, SIZE, THREADS, FREED, LIVE, BesideUnsafe.PATTERN, BesideUnsafe.STALL));
    }

    @Override
    protected void run(Request request, Rounds rounds, Report.Builder report) throws IOException, InterruptedException {
        List<Part> parts = request.list(PART, impliedParts(request));
        List<String> allocators = request.allocators(List.of(Contender.ARENA), List.of());
        // Every flag is read before anything is measured, so that a bad one costs no time.
        List<String> patterns = Patterns.expand(request.list(BesideUnsafe.PATTERN, BesideUnsafe.USUAL_PATTERNS));
        List<Stall> stalls = request.list(BesideUnsafe.STALL, List.of(Stall.values()));
        BesideUnsafe beside = new BesideUnsafe(request, rounds, report, allocators);
        if (parts.contains(Part.COST)) {
            cost(request, rounds, report, allocators);
        }
        if (parts.contains(Part.MEMORY) && !Cleanup.interrupted()) {
            beside.memory(patterns);
        }
        if (parts.contains(Part.STALLS) && !Cleanup.interrupted()) {
            beside.stalls(stalls);
        }
    }

    private static List<Part> impliedParts(Request request) {
        List<Part> flagged = Stream.of(Part.values())
                .filter(part -> switch (part) {
                    case COST -> Stream.of(SIZE, THREADS, FREED, LIVE).anyMatch(request::has);
                    case MEMORY -> request.has(BesideUnsafe.PATTERN);
                    case STALLS -> request.has(BesideUnsafe.STALL);
                })
                .toList();
        return flagged.isEmpty() ? List.of(Part.values()) : flagged;
    }

    private static void cost(Request request, Rounds rounds, Report.Builder report, List<String> allocators)
            throws IOException, InterruptedException {
        int cores = Runtime.getRuntime().availableProcessors();
        Grid loops = Grid.UNIT
                .by(FREED, request, List.of(Freed.values()))
                .by(THREADS, request, request.choose(List.of(1, cores, 10), List.of(1)))
                .by(
                        SIZE,
                        request,
                        request.choose(
                                List.of("1 KiB", "64 KiB", Sizes.RANDOM, "8 MiB"), List.of("1 KiB", Sizes.RANDOM)));
        Grid crowds = Grid.UNIT
                .by(LIVE, request, request.choose(List.of(1_000, 1_000_000), List.of()))
                .without(point -> point.is(LIVE, 0));
        Results results = loops.and(crowds)
                .by(Contender.KNOB, allocators)
                .measure(rounds, report, request.effort(FULL, QUICK), AllocationStudy::trial, AllocationStudy::figures);
        results.points().forEach(point -> results.at(point).put(Grid.CASE, name(point)));
        report.columns(
                        Column.key(Grid.CASE, "Case"),
                        Contender.KNOB.column(),
                        NANOS,
                        FLOOR,
                        Column.lower(Roots.RATIO, "Against floor", Unit.RATIO),
                        Column.of(Roots.SYSTEM_CALLS, "System calls", Unit.NUMBER))
                .chart(Chart.bars("Time against the floor", Grid.CASE, Roots.RATIO)
                        .by(Contender.KNOB.key()))
                .note("Time is wall time over the buffers of all threads. The floor is a manager that hands each thread"
                        + " the same warm memory and frees none; the two take turns of 4 ms in one JVM. System calls"
                        + " are the pool's, in a measured iteration.");
    }

    private static JmhTrial trial(Point point) {
        String method = point.is(FREED, Freed.HERE) ? "freedHere" : "freedElsewhere";
        // Fixed, since a heap that grows is pre-touched inside a timed iteration. A live buffer takes under 1 kB of it.
        int heapMib = 256 + point.find(LIVE).orElse(0) / 1000;
        return JmhTrial.of(AllocationBenchmark.class, point.has(LIVE) ? "amongLive" : method, point)
                .jvmFlags("-Xms" + heapMib + "m", "-Xmx" + heapMib + "m");
    }

    private static String name(Point point) {
        if (point.has(LIVE)) {
            return "among " + point.get(LIVE) + " live";
        }
        return point.get(SIZE) + ", " + point.get(THREADS) + (point.is(THREADS, 1) ? " thread" : " threads")
                + (point.is(FREED, Freed.HERE) ? "" : ", freed elsewhere");
    }

    private static Row figures(Outcome<Point> outcome) {
        return new Row()
                .put(NANOS.key(), outcome.estimate(WallRate.PER_SECOND).dividing(1e9))
                .put(FLOOR.key(), 1e9 / outcome.mean(WallRate.PER_SECOND) / outcome.mean(Roots.RATIO))
                .put(Roots.RATIO, outcome.estimate(Roots.RATIO))
                .put(Roots.SYSTEM_CALLS, outcome.mean(Roots.SYSTEM_CALLS));
    }
}
