package dev.quiver.bench.trace;

import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.measure.Contender;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The time of an allocation under each tracer and under Arrow's own debug mode. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(
        value = 3,
        jvmArgsAppend = {"-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch"})
@Warmup(iterations = 2, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@State(Scope.Benchmark)
public class TraceCostBenchmark {
    private static final String ARROW_DEBUG = "arrow-debug";
    private static final int BUFFER_BYTES = 1024;

    @Param("Arena")
    public String allocator;

    /** Values of {@code quiver.trace}, joined by plus signs, or {@code arrow-debug}. */
    @Param({"none", "leaks", "profile", "leaks+profile", "record", ARROW_DEBUG})
    public String trace;

    private BufferAllocator root;

    @Setup
    public void open() throws IOException {
        boolean debug = trace.equals(ARROW_DEBUG);
        // Arrow reads this once, when its first class loads.
        System.setProperty("arrow.memory.debug.allocator", String.valueOf(debug));
        root = open(allocator, debug ? "none" : trace);
        if (RootAllocator.isDebug() != debug) {
            throw new IllegalStateException("Arrow's debug mode is fixed for a JVM. Run this benchmark with forks.");
        }
    }

    static BufferAllocator open(String allocator, String trace) throws IOException {
        return Contender.of(allocator + ":trace=" + trace.replace('+', ',') + ":trace.dir=" + Cleanup.folder())
                .open();
    }

    @TearDown
    public void close() {
        root.close();
    }

    @Benchmark
    public long allocateAndFree() {
        return allocateAndFree(root);
    }

    static long allocateAndFree(BufferAllocator root) {
        try (ArrowBuf buffer = root.buffer(BUFFER_BYTES)) {
            return buffer.memoryAddress();
        }
    }
}
