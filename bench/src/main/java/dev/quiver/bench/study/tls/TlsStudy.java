package dev.quiver.bench.study.tls;

import dev.quiver.bench.cli.AllocatorOptions;
import dev.quiver.bench.profiler.MemoryProfiler;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.runner.Effort;
import dev.quiver.bench.runner.Job;
import dev.quiver.bench.runner.Outcome;
import dev.quiver.bench.runner.Progress;
import dev.quiver.bench.runner.Sample;
import dev.quiver.bench.study.Finding;
import dev.quiver.bench.study.Grid;
import dev.quiver.bench.study.Knobs;
import dev.quiver.bench.study.Study;
import dev.quiver.bench.study.buffers.BufferSource;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Repeats ByteBufferPerformance's HTTPS server, which took direct buffers for each request. */
@Command(
        name = "tls-server",
        description = "Does an HTTPS server answer more requests once its direct buffers are pooled?",
        footer = "Needs wrk. Beside the Arrow allocators, --allocators takes allocateDirect and ByteBufferPool, which"
                + " are the default, and PooledByteBufAllocator (Netty's).")
public final class TlsStudy extends Study {
    /** The TLS engine and Netty's pipeline are much code, and take seconds to compile beside a busy server. */
    private static final Effort FULL = new Effort(3, Duration.ofSeconds(7), 2, Duration.ofSeconds(1));

    private static final Effort QUICK = new Effort(1, Duration.ofSeconds(6), 4, Duration.ofMillis(400));

    private static final Column CONNECTIONS = Column.key("connections", "Connections", Unit.COUNT);
    private static final Column RATE = Column.higher("requestsPerSecond", "Requests/s", Unit.COUNT);
    private static final Column BUFFERS = Column.of(TlsBenchmark.BUFFERS_PER_REQUEST, "Buffers/request", Unit.NUMBER);
    private static final Column FAULTS = Column.of("faultsPerRequest", "Faults/request", Unit.NUMBER);
    private static final Column KERNEL = Column.of("kernelShare", "Kernel", Unit.SHARE);

    /** Each connection is a descriptor in wrk, which gets 1,024 of them on most systems. */
    private static final int MOST_CONNECTIONS = 1_000;

    private static final double PUBLISHED_RATIO = 418_000.0 / 97_000;

    @Mixin
    private AllocatorOptions allocators;

    @Option(
            names = "--connections",
            split = Knobs.COMMA,
            splitSynopsisLabel = ",",
            paramLabel = "N",
            converter = Knobs.Count.class,
            description = "Default: 32.")
    private List<Integer> connections = List.of(32);

    @Option(
            names = "--threads",
            split = Knobs.COMMA,
            splitSynopsisLabel = ",",
            paramLabel = "N",
            converter = Knobs.Count.class,
            description = "The server's threads; wrk gets as many. Default: half the cores.")
    private List<Integer> threads = List.of(Math.max(1, Runtime.getRuntime().availableProcessors() / 2));

    @Override
    public Integer call() throws IOException, InterruptedException {
        Optional<String> missing = Wrk.missing();
        missing.ifPresent(Progress::say);
        return missing.isPresent() ? 1 : super.call();
    }

    @Override
    protected List<Finding> run(Report.Builder report) throws IOException, InterruptedException {
        Grid grid = new Grid()
                .by(Column.key("serverThreads", "Threads", Unit.COUNT), Knobs.threads(threads))
                .by(CONNECTIONS, Knobs.within("--connections", connections, 1, MOST_CONNECTIONS))
                .byAllocator(BufferSource.chosen(allocators, List.of(BufferSource.FRESH, BufferSource.POOL)));
        List<Row> rows = grid.measure(
                report,
                chooseEffort(report, FULL, QUICK),
                point -> grid.job(TlsBenchmark.class, "requests", point),
                TlsStudy::figures);
        report.columns(RATE, BUFFERS, FAULTS, KERNEL, Column.of(TlsBenchmark.PROTOCOL, "Protocol", Unit.TEXT))
                .chart(Chart.bars("Requests answered", Grid.CASE, RATE.key()).by(Grid.ALLOCATOR.key()))
                .note("Netty with the JDK's TLS engine, on loopback. wrk runs on the same cores and keeps its"
                        + " connections open.");
        return grid.against(
                rows,
                BufferSource.FRESH,
                (pooled, fresh) -> Finding.ofRatio(
                        Grid.about(pooled.text(Job.ALLOCATOR) + " over allocateDirect", pooled),
                        "4.3x (97,000 to 418,000/s)",
                        PUBLISHED_RATIO,
                        RATE,
                        pooled,
                        fresh));
    }

    private static Row figures(Outcome<Job> outcome) {
        return new Row()
                .put(RATE.key(), outcome.estimate(Sample.SCORE))
                .put(BUFFERS.key(), outcome.mean(TlsBenchmark.BUFFERS_PER_REQUEST))
                .put(FAULTS.key(), outcome.mean(MemoryProfiler.FAULTS_PER_OP))
                .put(KERNEL.key(), outcome.mean(MemoryProfiler.KERNEL_SHARE))
                .put(TlsBenchmark.PROTOCOL, outcome.fact(TlsBenchmark.PROTOCOL).orElse(null));
    }
}
