package dev.quiver.bench.job.alloc;

import java.util.concurrent.TimeUnit;
import org.apache.arrow.memory.BufferAllocator;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;

/** Allocate, write and free through {@code RootAllocator}. Read the two counters of {@link Turns}, not the score. */
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
public class AllocationBenchmark {
    @Benchmark
    public void freedHere(Turns turns, Writer writer) {
        BufferAllocator root = turns.take(writer.burst);
        for (int i = 0; i < writer.burst; i++) {
            writer.written(root).close();
        }
    }

    @Benchmark
    public void freedElsewhere(Turns turns, Writer writer, Freer freer) {
        BufferAllocator root = turns.take(writer.burst);
        for (int i = 0; i < writer.burst; i++) {
            freer.hand(writer.written(root));
        }
    }

    @Benchmark
    public void amongLive(Turns turns, Crowd crowd) {
        crowd.burst(turns.take(Crowd.BURST));
    }
}
