package dev.quiver.bench.alloc;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;

/** Allocate, write and free through {@code RootAllocator}. Throughput, since it adds up over unevenly served threads. */
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
public class AllocationBenchmark {
    @Benchmark
    public void freedHere(Writer writer) {
        writer.written().close();
    }

    @Benchmark
    public void freedElsewhere(Writer writer, Freer freer) {
        freer.hand(writer.written());
    }

    @Benchmark
    @OperationsPerInvocation(Crowd.BURST)
    public void amongLive(Crowd crowd) {
        crowd.burst();
    }
}
