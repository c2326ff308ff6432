package dev.quiver.bench.study.alloc;

import java.util.concurrent.TimeUnit;
import org.apache.arrow.memory.BufferAllocator;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;

/** Allocate, write and free through {@code RootAllocator}. Read the metrics that {@link Roots} prints, not the score. */
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
public class AllocationBenchmark {
    @Benchmark
    public void freedHere(Roots roots, Writer writer) {
        BufferAllocator root = roots.take(writer.burst);
        for (int i = 0; i < writer.burst; i++) {
            writer.written(root).close();
        }
    }

    @Benchmark
    public void freedElsewhere(Roots roots, Writer writer, FreeingThread freer) {
        BufferAllocator root = roots.take(writer.burst);
        for (int i = 0; i < writer.burst; i++) {
            freer.hand(writer.written(root));
        }
    }

    @Benchmark
    public void amongLive(Roots roots, LiveBuffers live) {
        live.burst(roots.take(LiveBuffers.BURST));
    }
}
