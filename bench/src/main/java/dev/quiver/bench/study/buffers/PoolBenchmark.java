package dev.quiver.bench.study.buffers;

import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.WallRate;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.CompilerControl;
import org.openjdk.jmh.annotations.Fork;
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
import org.openjdk.jmh.infra.Blackhole;
import org.openjdk.jmh.infra.ThreadParams;

/** Takes a direct buffer and gives it back. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(3)
@Warmup(iterations = 1, time = 1)
@Measurement(iterations = 3, time = 1)
public class PoolBenchmark {
    public static final Knob<Touch> TOUCH = Knob.choice("--touch", Touch.class).named("touch", "Contents");

    /** Untouched as published, or with every byte written. */
    public enum Touch {
        UNTOUCHED,
        TOUCHED
    }

    /** Too many for a branch predictor to learn. A power of two. */
    private static final int SIZES = 1 << 13;

    /** Enough to make the call itself free. */
    private static final int BUFFERS_PER_CALL = 64;

    @Param({BufferSource.FRESH, BufferSource.POOL, BufferSource.NETTY})
    String allocator;

    @Param({Sizes.RANDOM, "64k"})
    String size;

    @Param("untouched")
    String touch;

    private BufferSource<?> source;
    private boolean touched;

    /** One thread's sizes. */
    @State(Scope.Thread)
    public static class Demand {
        private int[] sizes;
        private byte[] content;
        private int next;

        @Setup
        public void draw(PoolBenchmark benchmark, ThreadParams thread) {
            sizes = Sizes.draw(benchmark.size, SIZES, thread.getThreadIndex())
                    .mapToInt(Math::toIntExact)
                    .toArray();
            content = new byte[benchmark.touched ? Arrays.stream(sizes).max().orElseThrow() : 0];
        }
    }

    @Setup
    public void open() {
        source = BufferSource.open(allocator);
        touched = TOUCH.parse(touch) == Touch.TOUCHED;
    }

    /** Compiled apart from JMH's loop, which is thrown away at the end of the first iterations. */
    @Benchmark
    @OperationsPerInvocation(BUFFERS_PER_CALL)
    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    public void acquireRelease(Demand demand, WallRate rate, Blackhole sink) {
        rate.add(BUFFERS_PER_CALL);
        for (int i = 0; i < BUFFERS_PER_CALL; i++) {
            cycle(source, demand.sizes[demand.next++ & (SIZES - 1)], demand.content, sink);
        }
    }

    @TearDown
    public void close() {
        source.close();
    }

    private <L> void cycle(BufferSource<L> from, int bytes, byte[] content, Blackhole sink) {
        L loan = from.acquire(bytes);
        if (touched) {
            from.view(loan, bytes).put(content, 0, bytes);
        }
        // Without this the compiler could leave out the very objects that a real caller needs.
        sink.consume(loan);
        from.release(loan);
    }
}
