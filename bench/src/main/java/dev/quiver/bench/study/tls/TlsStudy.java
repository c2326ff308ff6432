package dev.quiver.bench.study.tls;

import dev.quiver.bench.job.batch.Figures;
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
import dev.quiver.bench.measure.Sample;
import dev.quiver.bench.profiler.MemoryProfiler;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.study.buffers.BufferSource;
import dev.quiver.bench.study.common.Finding;
import dev.quiver.bench.study.common.Study;
import java.io.IOException;
import java.util.List;

/**
 * Repeats ByteBufferPerformance's HTTPS server, which took direct buffers for each request.
 *
 * <p>Netty speaks TLS 1.3 through the JDK's engine, over connections that stay open. Every buffer comes from the allocator under
 * test, five for each request.
 */
public final class TlsStudy extends Study {
    /** The TLS engine and Netty's pipeline are much code, and take seconds to compile beside a busy server. */
    private static final Effort FULL = Effort.of(3, 7000, 2, 1000);

    private static final Effort QUICK = Effort.of(1, 6000, 4, 400);

    /** Each connection is a descriptor in wrk, which gets 1,024 of them on most systems. */
    private static final Knob<Integer> CONNECTIONS =
            Knob.count("--connections", 1, 1_000).help("Default: 32.");

    private static final Knob<Integer> THREADS = JmhTrial.THREADS
            .named("serverThreads", "Threads")
            .help("The server's threads; wrk gets as many. Default: half the cores.");

    private static final Column RATE = Column.higher("requestsPerSecond", "Requests/s", Unit.COUNT);
    private static final Column BUFFERS = Column.of(TlsBenchmark.BUFFERS_PER_REQUEST, "Buffers/request", Unit.NUMBER);
    private static final Column FAULTS = Column.of("faultsPerRequest", "Faults/request", Unit.NUMBER);
    private static final double PUBLISHED_RATIO = 418_000.0 / 97_000;

    public TlsStudy() {
        super(
                "tls-server",
                "Does an HTTPS server answer more requests once its direct buffers are pooled?",
                "Needs wrk. Beside any pool, --allocators takes allocateDirect and ByteBufferPool, which"
                        + " are the default, and PooledByteBufAllocator (Netty's).",
                List.of(CONNECTIONS, THREADS),
                BUFFER_NOTES);
    }

    @Override
    protected void run(Request request, Rounds rounds, Report.Builder report) throws IOException, InterruptedException {
        Grid grid = Grid.UNIT
                .by(THREADS, request, List.of(Math.max(1, Runtime.getRuntime().availableProcessors() / 2)))
                .by(CONNECTIONS, request, List.of(32))
                .by(Contender.KNOB, BufferSource.chosen(request, List.of(BufferSource.FRESH, BufferSource.POOL)));
        Wrk.requireInstalled();
        Results results = grid.measure(
                rounds,
                report,
                request.effort(FULL, QUICK).describe(report),
                point -> JmhTrial.of(TlsBenchmark.class, "requests", point),
                TlsStudy::figures);
        report.columns(grid.columns())
                .columns(
                        RATE,
                        BUFFERS,
                        FAULTS,
                        Figures.KERNEL_SHARE,
                        Column.of(TlsBenchmark.PROTOCOL, "Protocol", Unit.TEXT))
                .chart(Chart.bars("Requests answered", Grid.CASE, RATE.key()).by(Contender.KNOB.key()))
                .note(
                        "Netty with the JDK's TLS engine, on loopback. wrk runs on the same cores and keeps its connections open.");
        Finding.conclude(
                report,
                rounds.load(),
                Finding.against(
                        BufferSource.FRESH, grid, results, "4.3x (97,000 to 418,000/s)", PUBLISHED_RATIO, RATE));
    }

    private static Row figures(Outcome<Point> outcome) {
        return new Row()
                .put(RATE.key(), outcome.estimate(Sample.SCORE))
                .put(BUFFERS.key(), outcome.mean(TlsBenchmark.BUFFERS_PER_REQUEST))
                .put(FAULTS.key(), outcome.mean(MemoryProfiler.FAULTS_PER_OP))
                .put(Figures.KERNEL_SHARE.key(), outcome.mean(MemoryProfiler.KERNEL_SHARE))
                .put(TlsBenchmark.PROTOCOL, outcome.fact(TlsBenchmark.PROTOCOL).orElse(null));
    }
}
