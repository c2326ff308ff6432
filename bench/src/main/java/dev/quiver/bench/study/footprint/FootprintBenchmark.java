package dev.quiver.bench.study.footprint;

import dev.quiver.PoolStatistics;
import dev.quiver.QuiverAllocator;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Knob;
import dev.quiver.internal.os.ProcFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.util.AutoCloseables;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Keeps many buffers or batches alive and weighs them. The results are the counters, each for one buffer or batch; the
 * time means nothing. Only a fork's first call gives a true resident size, since later ones reuse its memory.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(
        value = 1,
        jvmArgsPrepend = {"-Xms256m", "-XX:+AlwaysPreTouch", FootprintBenchmark.NO_OPTIMIZER})
@Warmup(iterations = 0)
@Measurement(iterations = 1)
public class FootprintBenchmark {
    /** What is kept alive and weighed. */
    public enum Kept {
        /** One {@code ArrowBuf}. */
        BUFFER,
        /** A loaded batch of ints with no nulls, stored with validity bitmaps, as Arrow Java writes it. */
        BITMAP_BATCH,
        /** The same batch stored without them, as pyarrow writes it. */
        BARE_BATCH
    }

    public static final Knob<Kept> SHAPE = Knob.choice("--shape", Kept.class).named("shape", "Each");

    /** The optimizing compiler's own memory would count as resident. */
    public static final String NO_OPTIMIZER = "-XX:TieredStopAtLevel=1";

    @Param({"Netty", "Arena"})
    String allocator;

    @Param({"buffer", "bitmap-batch", "bare-batch"})
    String shape;

    /** Of a batch. A buffer has as many bytes as the batch has data. */
    @Param("1500")
    int rowsPerBatch;

    @Param("4")
    int columns;

    @Param("4096")
    int count;

    /** What one buffer or batch costs. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Each {
        /** Java objects, the allocator's bookkeeping among them. */
        public double heapBytes;

        public double allocations;

        /** What the allocator was asked for, after Arrow's rounding. */
        public double requestedBytes;

        /** NaN under Arrow's own managers, which keep no figures. */
        public double heldBytes;

        public double residentBytes;
    }

    @Benchmark
    public void weigh(Each each) throws Exception {
        Counter counter = new Counter();
        List<AutoCloseable> live = new ArrayList<>(count);
        try (QuiverAllocator root = Contender.of(allocator).open();
                BufferAllocator counted = root.newChildAllocator("counted", counter, 0, Long.MAX_VALUE)) {
            Maker maker = maker(root, counted);
            // The first one loads the classes and starts the pool, which is no cost of each.
            try (AutoCloseable first = maker.make()) {
                long heapBytes = HeapWeight.of(root, live, first);
                long residentBytes = ProcFiles.residentBytes();
                PoolStatistics before = root.statistics();
                long requestedBytes = root.getAllocatedMemory();
                counter.allocations = 0;
                try {
                    while (live.size() < count) {
                        live.add(maker.make());
                    }
                    each.residentBytes = perItem(ProcFiles.residentBytes() - residentBytes);
                    each.heldBytes = Contender.of(allocator).isArrowsOwn() || before.equals(PoolStatistics.NONE)
                            ? Double.NaN
                            : perItem(root.statistics().heldBytes() - before.heldBytes());
                    each.requestedBytes = perItem(root.getAllocatedMemory() - requestedBytes);
                    each.allocations = perItem(counter.allocations);
                    each.heapBytes = perItem(HeapWeight.of(root, live, first) - heapBytes);
                } finally {
                    AutoCloseables.close(live);
                }
            }
        }
    }

    private double perItem(long total) {
        return (double) total / count;
    }

    private Maker maker(BufferAllocator scratch, BufferAllocator from) throws IOException {
        Kept kind = SHAPE.parse(shape);
        if (kind != Kept.BUFFER) {
            StoredBatch batch = new StoredBatch(scratch, rowsPerBatch, columns, kind == Kept.BITMAP_BATCH);
            return () -> batch.load(from);
        }
        long bytes = dataBytes(rowsPerBatch, columns);
        return () -> {
            ArrowBuf buffer = from.buffer(bytes);
            // A page that was never written is not resident.
            return buffer.setOne(0, bytes);
        };
    }

    public static long dataBytes(int rows, int columns) {
        return (long) rows * columns * Integer.BYTES;
    }

    private interface Maker {
        AutoCloseable make() throws IOException;
    }

    private static final class Counter implements AllocationListener {
        private long allocations;

        @Override
        public void onAllocation(long bytes) {
            allocations++;
        }
    }
}
