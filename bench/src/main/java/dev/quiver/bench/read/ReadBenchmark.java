package dev.quiver.bench.read;

import dev.quiver.internal.os.Usage;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Control;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.infra.ThreadParams;
import org.openjdk.jmh.runner.IterationType;

/**
 * Reads an Arrow file batch after batch, and from the start again at its end. An operation is one batch, and the
 * counter {@code gigabits} gives Gbps. Before warm-up, each fork times one cold pass over the whole file.
 */
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
@Fork(3)
@Warmup(iterations = 1, time = 1)
@Measurement(iterations = 3, time = 1)
public class ReadBenchmark {
    static final String GIGABITS = "gigabits";
    static final String CHECKSUM = "checksum";
    static final String BYTES_PER_OP = "bytesPerOp";
    static final String THREAD_FAULTS_PER_BYTE = "threadFaultsPerByte";
    static final String HUGE_PAGE_SHARE = "hugePageShare";

    @Benchmark
    public long read(Cursor cursor, Throughput throughput, Control control) throws IOException {
        // JMH also calls this while it waits for all threads to start and stop, and would count those bytes.
        boolean timed = control.startMeasurement && !control.stopMeasurement;
        long bytes = cursor.nextBatch();
        if (timed) {
            throughput.gigabits += bytes * (Byte.SIZE / 1e9);
        }
        return bytes;
    }

    /** JMH divides this by the time. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.OPERATIONS)
    public static class Throughput {
        public double gigabits;
    }

    /** One thread's place in the file, and its own counts. */
    @State(Scope.Thread)
    public static class Cursor {
        private ReadTrial trial;
        private int thread;
        private Pass pass;
        private long countedBytes;
        private long bytes;
        private long ops;
        private long faultsBefore;

        @Setup(Level.Trial)
        public void open(ReadTrial shared, ThreadParams threads) throws IOException {
            trial = shared;
            thread = threads.getThreadIndex();
            pass = trial.open(thread);
        }

        @Setup(Level.Iteration)
        public void startCounting() {
            bytes = 0;
            ops = 0;
            faultsBefore = Usage.ofThread().faults();
        }

        long nextBatch() throws IOException {
            if (!pass.next()) {
                trial.check(pass.checksum());
                pass.close();
                pass = trial.open(thread);
                countedBytes = 0;
                pass.next();
            }
            long fresh = pass.storedBytes() - countedBytes;
            countedBytes += fresh;
            bytes += fresh;
            ops++;
            return fresh;
        }

        @TearDown(Level.Iteration)
        public void count(IterationParams iteration) {
            if (iteration.getType() == IterationType.MEASUREMENT) {
                trial.count(ops, bytes, Usage.ofThread().faults() - faultsBefore);
            }
        }

        @TearDown(Level.Trial)
        public void close() throws IOException {
            trial.noteHugePages();
            pass.close();
            trial.threadDone();
        }
    }
}
