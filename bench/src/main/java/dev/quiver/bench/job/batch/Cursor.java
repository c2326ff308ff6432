package dev.quiver.bench.job.batch;

import dev.quiver.bench.job.data.Tally;
import dev.quiver.bench.measure.Facts;
import dev.quiver.internal.os.Usage;
import java.io.IOException;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Control;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.infra.ThreadParams;
import org.openjdk.jmh.runner.IterationType;

/** One thread's place in a {@link BatchJob}'s passes. It reports the counts of each timed iteration. */
@State(Scope.Thread)
public class Cursor {
    /** JMH divides this by the time. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.OPERATIONS)
    public static class Throughput {
        public double gigabits;
    }

    private record Counts(long ops, long bytes, long faults) {}

    private BatchTrial trial;
    private Worker worker;
    private Tally tally;
    private long ops;
    private Counts before;

    @Setup(Level.Trial)
    public void open(BatchTrial shared, ThreadParams threads) throws IOException {
        trial = shared;
        worker = trial.hand(threads.getThreadIndex()).worker();
        tally = trial.hand(threads.getThreadIndex()).tally();
    }

    @Setup(Level.Iteration)
    public void startCounting() {

        before = counts();
    }

    /** One operation of the benchmark. */
    public long step(Throughput throughput, Control control) throws IOException {
        // JMH also calls this while it waits for all threads to start and stop, and would count those bytes.
        boolean timed = control.startMeasurement && !control.stopMeasurement;
        long bytes = next();
        if (timed) {
            throughput.gigabits += bytes * (Byte.SIZE / 1e9);
        }
        return bytes;
    }

    @TearDown(Level.Iteration)
    public void report(IterationParams iteration) {
        if (iteration.getType() == IterationType.MEASUREMENT) {
            Counts now = counts();

            long bytes = now.bytes - before.bytes;
            Facts.report(Figures.BYTES_PER_OP, (double) bytes / (now.ops - before.ops));
            Facts.report(Figures.THREAD_FAULTS.key(), Figures.perGib(now.faults - before.faults, bytes));
        }
    }

    @TearDown(Level.Trial)
    public void close() throws IOException {
        trial.threadDone();
    }

    private long next() throws IOException {
        long bytes = tally.bytes();
        if (!worker.next()) {
            trial.check(worker.checksum());
            worker.next();
        }
        ops++;
        return tally.bytes() - bytes;
    }

    private Counts counts() {
        return new Counts(ops, tally.bytes(), Usage.ofThread().faults());
    }
}
