package dev.quiver.bench.study.buffers;

import dev.quiver.bench.cli.AllocatorOptions;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.runner.Effort;
import dev.quiver.bench.runner.Sample;
import dev.quiver.bench.study.Finding;
import dev.quiver.bench.study.Grid;
import dev.quiver.bench.study.Knobs;
import dev.quiver.bench.study.Study;
import dev.quiver.bench.study.buffers.PoolBenchmark.Touch;
import dev.quiver.internal.Units;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Repeats ByteBufferPerformance's comparison of a pool with {@code allocateDirect} and an explicit free. */
@Command(
        name = "pool-vs-native",
        description = "How much faster is a pool of direct buffers than allocateDirect and free?",
        footer = "Beside the Arrow allocators, --allocators takes allocateDirect, ByteBufferPool and"
                + " PooledByteBufAllocator (Netty's), which are the default.")
public final class PoolStudy extends Study {
    private static final Effort FULL = new Effort(3, Duration.ofSeconds(1), 1, Duration.ofMillis(400));
    private static final Effort QUICK = new Effort(1, Duration.ofMillis(600), 4, Duration.ofMillis(100));

    private static final Column SIZE = Column.key("size", "Size");
    private static final Column TOUCH = Column.key("touch", "Contents");
    private static final Column RATE = Column.higher("millionsPerSecond", "Million/s", Unit.NUMBER);
    private static final Column NANOS = Column.of("nanos", "Each", Unit.NANOS);

    /** Far beyond the published 64 KiB. Larger buffers are what the Arrow studies measure. */
    private static final int MOST_BYTES = 16 << 20;

    /** Threads wait for the compiler, which on a few busy cores would not finish within the warm-up. */
    private static final String COMPILE_FIRST = "-Xbatch";

    private static final List<String> PUBLISHED_PAIR = List.of(BufferSource.FRESH, BufferSource.POOL);

    private record Published(String size, int threads, int ratio) {}

    private static final List<Published> PUBLISHED = List.of(
            new Published(PoolBenchmark.RANDOM, 1, 4),
            new Published("64 KiB", 1, 13),
            new Published(PoolBenchmark.RANDOM, 10, 13),
            new Published("64 KiB", 10, 79));

    @Mixin
    private AllocatorOptions allocators;

    @Option(
            names = {"--sizes", "--size"},
            split = Knobs.COMMA,
            splitSynopsisLabel = ",",
            paramLabel = "SIZE",
            description = "Sizes, or random for 8 B to 64 KiB. Default: random,64k.")
    private List<String> sizes = List.of(PoolBenchmark.RANDOM, "64k");

    @Option(
            names = "--threads",
            split = Knobs.COMMA,
            splitSynopsisLabel = ",",
            paramLabel = "N",
            converter = Knobs.Count.class,
            description = "Default: 1,10.")
    private List<Integer> threads = List.of(1, 10);

    @Option(
            names = "--touch",
            split = Knobs.COMMA,
            splitSynopsisLabel = ",",
            paramLabel = "HOW",
            description =
                    "untouched as published, touched (every byte written). Default: untouched, and without --quick"
                            + " also touched on the first count of threads.")
    private @Nullable List<Touch> touch;

    @Override
    protected List<Finding> run(Report.Builder report) throws IOException, InterruptedException {
        List<Touch> usual = effort.quick() ? List.of(Touch.UNTOUCHED) : List.of(Touch.values());
        Grid grid = new Grid()
                .by(TOUCH, Knobs.names(Objects.requireNonNullElse(touch, usual)))
                .by(Knobs.THREADS, Knobs.threads(threads))
                .by(SIZE, sizes.stream().map(PoolStudy::size).toList())
                .byAllocator(BufferSource.chosen(allocators, effort.quick() ? PUBLISHED_PAIR : BufferSource.NAMES))
                .without(point -> touch == null
                        && point.text(TOUCH.key()).equals("touched")
                        && point.number(Knobs.THREADS.key()) != threads.get(0));
        List<Row> rows = grid.measure(
                report,
                chooseEffort(report, FULL, QUICK),
                point -> grid.job(PoolBenchmark.class, "acquireRelease", point)
                        .jvmFlags(COMPILE_FIRST)
                        // Each slice would wait for ten threads to start and stop.
                        .warmupSlices(1),
                outcome -> new Row()
                        .put(RATE.key(), outcome.estimate(Sample.SCORE))
                        .put(NANOS.key(), 1e3 / outcome.mean(Sample.SCORE)));
        report.columns(RATE, NANOS)
                .chart(Chart.bars("Buffers taken and given back", Grid.CASE, RATE.key())
                        .by(Grid.ALLOCATOR.key()))
                .note("Rates are over all threads. allocateDirect zeroes its buffer, so it alone touches memory in"
                        + " the untouched rows. Netty's pool has a cache for every thread and no leak detection.");
        return findings(grid, rows);
    }

    /** The pool against allocateDirect, at the points that were published. */
    private static List<Finding> findings(Grid grid, List<Row> rows) {
        List<Finding> findings = new ArrayList<>();
        for (Published published : PUBLISHED) {
            List<Row> point = Grid.where(Grid.where(rows, SIZE, published.size), Knobs.THREADS, published.threads);
            Row pool = Grid.first(Grid.where(Grid.where(point, TOUCH, "untouched"), Grid.ALLOCATOR, BufferSource.POOL));
            Row fresh = grid.sibling(rows, pool, Grid.ALLOCATOR, BufferSource.FRESH);
            String claim = "Pool over allocateDirect: " + published.size + ", " + published.threads
                    + (published.threads == 1 ? " thread" : " threads");
            findings.add(Finding.ofRatio(claim, published.ratio + "x", published.ratio, RATE, pool, fresh)
                    .needing(published.threads));
        }
        return findings;
    }

    private static String size(String typed) {
        if (typed.equalsIgnoreCase(PoolBenchmark.RANDOM)) {
            return PoolBenchmark.RANDOM;
        }
        long bytes = Units.parseBytes("--sizes", typed);
        Knobs.within("--sizes", List.of(bytes), 1, MOST_BYTES);
        // The name is also the benchmark's parameter, so it must not be rounded.
        String name = Units.formatBytes(bytes);
        return Units.parseBytes("--sizes", name) == bytes ? name : bytes + " B";
    }
}
