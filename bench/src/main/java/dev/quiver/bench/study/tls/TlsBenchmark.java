package dev.quiver.bench.study.tls;

import dev.quiver.bench.measure.Facts;
import dev.quiver.bench.study.buffers.BufferSource;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;

/**
 * The fork is an HTTPS server, and wrk loads it throughout. The benchmark's own thread only waits for answers to be
 * counted, so the score is requests a second, handshakes are left out, and JMH's profilers see the server.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
@Fork(3)
@Warmup(iterations = 2, time = 3)
@Measurement(iterations = 3, time = 1)
public class TlsBenchmark {
    public static final String PROTOCOL = "protocol";
    public static final String BUFFERS_PER_REQUEST = "buffersPerRequest";

    /** Few enough that a cold server answers them in a small part of an iteration. */
    private static final int REQUESTS_PER_CALL = 100;

    /** Short against an iteration, and too seldom to take time from the server. */
    private static final long POLL_MILLIS = 4;

    /** What wrk may run beyond the iterations, for handshakes and JMH's pauses. It bounds every wait here too. */
    private static final Duration SPARE = Duration.ofSeconds(30);

    @Param({BufferSource.FRESH, BufferSource.POOL})
    String allocator;

    @Param("32")
    int connections;

    /** The server's, and as many again for wrk. */
    @Param("1")
    int serverThreads;

    private BufferSource<?> source;
    private LendingAllocator<?> buffers;
    private TlsServer server;
    private Wrk wrk;
    private long counted;
    private long answeredAtStart;
    private long lentAtStart;

    @Setup
    public void start(BenchmarkParams params) throws IOException, InterruptedException, GeneralSecurityException {
        if (params.getThreads() != 1) {
            throw new IllegalArgumentException("Each thread would count the same requests. Use -p serverThreads=N.");
        }
        source = BufferSource.openPlain(allocator);
        buffers = new LendingAllocator<>(source);
        server = new TlsServer(Certificate.create(), buffers, serverThreads);
        Duration atMost = SPARE.plus(length(params.getWarmup())).plus(length(params.getMeasurement()));
        wrk = new Wrk(server, serverThreads, connections, atMost);
        // wrk shares the connections among its threads and drops the remainder.
        await(() -> server.clients() >= connections - connections % Math.min(serverThreads, connections));
        answeredAtStart = server.answered();
        lentAtStart = buffers.buffersLent();
    }

    @Setup(Level.Iteration)
    public void skipAnswersBetweenIterations() {
        counted = server.answered();
    }

    @Benchmark
    @OperationsPerInvocation(REQUESTS_PER_CALL)
    public void requests() throws IOException, InterruptedException {
        counted += REQUESTS_PER_CALL;
        await(() -> server.answered() >= counted);
    }

    @TearDown
    public void stop() {
        Facts.report(PROTOCOL, server.protocol());
        Facts.report(
                BUFFERS_PER_REQUEST,
                (double) (buffers.buffersLent() - lentAtStart) / (server.answered() - answeredAtStart));
        wrk.close();
        server.close();
        source.close();
    }

    private void await(BooleanSupplier done) throws IOException, InterruptedException {
        try {
            while (!done.getAsBoolean()) {
                wrk.checkRunning();
                server.checkHealthy();
                Thread.sleep(POLL_MILLIS);
            }
        } catch (IOException | InterruptedException e) {
            // JMH skips the tear-down of a benchmark that has failed.
            wrk.close();
            throw e;
        }
    }

    private static Duration length(IterationParams iterations) {
        return Duration.ofMillis(iterations.getTime().convertTo(TimeUnit.MILLISECONDS) * iterations.getCount());
    }
}
