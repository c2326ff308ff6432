package dev.quiver.bench.job.batch;

import dev.quiver.bench.job.data.Tally;
import dev.quiver.bench.measure.Facts;
import dev.quiver.bench.measure.Steadiness;
import dev.quiver.bench.measure.WallRate;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.Usage;
import dev.quiver.internal.text.Units;
import java.io.IOException;
import java.time.Duration;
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

/** One thread's place in a {@link BatchJob}'s passes. It warms up, and reports the counts of each timed iteration. */
@State(Scope.Thread)
public class Cursor {
    /** For plain JMH, which divides it by the time. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.OPERATIONS)
    public static class Throughput {
        public double gigabits;
    }

    private record Counts(long nanos, long bytes, Usage process, long faults, long checksumNanos, long codecNanos) {}

    private BatchTrial trial;
    private Worker worker;
    private Tally tally;
    private WallRate rate;

    private Counts before;

    @Setup(Level.Trial)
    public void warmUp(BatchTrial shared, WallRate bytes, ThreadParams threads) throws IOException {
        rate = bytes;
        trial = shared;
        worker = trial.hand(threads.getThreadIndex()).worker();
        tally = trial.hand(threads.getThreadIndex()).tally();
        Duration longest = Units.parseTime("longestWarmup", trial.longestWarmup);
        if (!longest.isZero()) {
            boolean steady =
                    Steadiness.inThisJvm().warmUp(Units.parseTime("warmup", trial.warmup), longest, this::next);
            Facts.report(Figures.STEADY, String.valueOf(steady));
        }
    }

    @Setup(Level.Iteration)
    public void startCounting() {
        worker.startCounting();
        before = counts();
    }

    /** One operation of the benchmark. */
    public long step(Throughput throughput, Control control) throws IOException {
        // JMH also calls this while it waits for all threads to start and stop, and would count those bytes.
        boolean timed = control.startMeasurement && !control.stopMeasurement;
        long bytes = next();
        rate.add(bytes);
        if (timed) {
            throughput.gigabits += bytes * (Byte.SIZE / 1e9);
        }
        return bytes;
    }

    @TearDown(Level.Iteration)
    public void report(IterationParams iteration) {
        if (iteration.getType() == IterationType.MEASUREMENT) {
            Counts now = counts();
            double nanos = (double) (now.nanos - before.nanos);
            long bytes = now.bytes - before.bytes;
            // Not from the JMH profiler, whose last iteration would hold the trial's tear-down.
            if (Usage.available()) {
                Usage used = now.process.since(before.process);
                Facts.report(Figures.FAULTS_PER_SECOND, used.faults() / nanos * 1e9);
                Facts.report(Figures.KERNEL_SHARE.key(), (double) used.kernelNanos() / Math.max(1, used.cpuNanos()));
                Facts.report(
                        Figures.PEAK_RESIDENT.key(), (double) (ProcFiles.peakResidentBytes() - trial.sourceBytes()));
            }
            Facts.report(Figures.THREAD_FAULTS.key(), Figures.perGib(now.faults - before.faults, bytes));
            Facts.report(Figures.CHECKSUM_SHARE, (now.checksumNanos - before.checksumNanos) / nanos);
            Facts.report(Figures.CODEC_SHARE.key(), (now.codecNanos - before.codecNanos) / nanos);
            worker.report();
        }
    }

    @TearDown(Level.Trial)
    public void close() throws IOException, InterruptedException {
        trial.threadDone();
    }

    private long next() throws IOException {
        long bytes = tally.bytes();
        if (!worker.next()) {
            trial.check(worker.checksum());
            worker.next();
        }

        return tally.bytes() - bytes;
    }

    private Counts counts() {
        return new Counts(
                System.nanoTime(),
                tally.bytes(),
                Usage.ofProcess(),
                Usage.ofThread().faults(),
                tally.checksumNanos(),
                tally.codecNanos());
    }
}
