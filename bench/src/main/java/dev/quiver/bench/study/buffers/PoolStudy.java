package dev.quiver.bench.study.buffers;

import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.JmhTrial;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Point;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Results;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.measure.WallRate;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.study.buffers.PoolBenchmark.Touch;
import dev.quiver.bench.study.common.Finding;
import dev.quiver.bench.study.common.Study;
import java.io.IOException;
import java.util.List;

/** Repeats ByteBufferPerformance's comparison of a pool with {@code allocateDirect} and an explicit free. */
public final class PoolStudy extends Study {
    private static final Effort FULL = Effort.of(3, 1000, 1, 400);
    private static final Effort QUICK = Effort.of(1, 600, 4, 100);

    /** Far beyond the published 64 KiB. Larger buffers are what the Arrow studies measure. */
    private static final int MOST_BYTES = 16 << 20;

    private static final Knob<String> SIZE =
            Sizes.knob(MOST_BYTES).help("Sizes, or random for 8 B to 64 KiB. Default: random,64k.");
    private static final Knob<Integer> THREADS = JmhTrial.THREADS.help("Default: 1,10.");
    private static final Knob<Touch> TOUCH =
            PoolBenchmark.TOUCH.help("untouched as published, touched (every byte written)."
                    + " Default: untouched, and without --quick also touched on the first count of threads.");

    private static final Column RATE = Column.higher("millionsPerSecond", "Million/s", Unit.NUMBER);
    private static final Column NANOS = Column.of("nanos", "Each", Unit.NANOS);

    /** Threads wait for the compiler, which on a few busy cores would not finish within the warm-up. */
    private static final String COMPILE_FIRST = "-Xbatch";

    private static final List<String> PUBLISHED_PAIR = List.of(BufferSource.FRESH, BufferSource.POOL);

    private record Published(String size, int threads, int ratio) {}

    private static final List<Published> PUBLISHED = List.of(
            new Published(Sizes.RANDOM, 1, 4),
            new Published("64 KiB", 1, 13),
            new Published(Sizes.RANDOM, 10, 13),
            new Published("64 KiB", 10, 79));

    public PoolStudy() {
        super(
                "pool-vs-native",
                "How much faster is a pool of direct buffers than allocateDirect and free?",
                "Beside the Arrow allocators, --allocators takes allocateDirect, ByteBufferPool and"
                        + " PooledByteBufAllocator (Netty's), which are the default.",
                List.of(SIZE, THREADS, TOUCH),
                BUFFER_NOTES);
    }

    @Override
    protected void run(Request request, Rounds rounds, Report.Builder report) throws IOException, InterruptedException {
        List<Integer> threads = request.list(THREADS, List.of(1, 10));
        Grid grid = Grid.UNIT
                .by(TOUCH, request, request.choose(List.of(Touch.values()), List.of(Touch.UNTOUCHED)))
                .by(THREADS, threads)
                .by(SIZE, request, List.of(Sizes.RANDOM, "64 KiB"))
                .by(Contender.KNOB, BufferSource.chosen(request, request.choose(BufferSource.NAMES, PUBLISHED_PAIR)))
                .without(point ->
                        !request.has(TOUCH) && point.is(TOUCH, Touch.TOUCHED) && !point.is(THREADS, threads.get(0)));
        Results results = grid.measure(
                rounds,
                report,
                request.effort(FULL, QUICK).describe(report),
                point -> JmhTrial.of(PoolBenchmark.class, "acquireRelease", point)
                        .jvmFlags(COMPILE_FIRST)
                        // Each slice would wait for ten threads to start and stop.
                        .warmupSlices(1),
                outcome -> new Row()
                        .put(RATE.key(), outcome.estimate(WallRate.PER_SECOND).times(1e-6))
                        .put(NANOS.key(), 1e9 / outcome.mean(WallRate.PER_SECOND)));
        report.columns(grid.columns())
                .columns(RATE, NANOS)
                .chart(Chart.bars("Buffers taken and given back", Grid.CASE, RATE.key())
                        .by(Contender.KNOB.key()))
                .note(
                        "Rates are the buffers of all threads over wall time. allocateDirect zeroes its buffer, so it alone touches memory in"
                                + " the untouched rows. Netty's pool has a cache for every thread and no leak detection.");
        Finding.conclude(
                report,
                rounds.load(),
                PUBLISHED.stream().map(published -> finding(published, results)).toList());
    }

    private static Finding finding(Published published, Results results) {
        Point point = Point.EMPTY
                .with(TOUCH, Touch.UNTOUCHED)
                .with(THREADS, published.threads)
                .with(SIZE, published.size);
        return Finding.ofRatio(
                        "Pool over allocateDirect: " + published.size + ", " + published.threads
                                + (published.threads == 1 ? " thread" : " threads"),
                        published.ratio + "x",
                        published.ratio,
                        RATE,
                        results.at(point.with(Contender.KNOB, BufferSource.POOL)),
                        results.at(point.with(Contender.KNOB, BufferSource.FRESH)))
                .needing(published.threads);
    }
}
