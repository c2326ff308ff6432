package dev.quiver.bench.trace;

import dev.quiver.bench.attach.Target;
import dev.quiver.bench.attach.WatchResult;
import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Forks;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.arrow.memory.BufferAllocator;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * What a first {@code attach} of ten seconds costs its target. A fork works alone, then beside an attaching process, then
 * alone again. The machine's pace drifts by more than is to be measured, so work takes turns with plain copying, and
 * counts in units of that.
 */
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.SECONDS)
@Fork(
        value = 1,
        jvmArgsAppend = {"-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch"})
@Warmup(iterations = 0)
@Measurement(iterations = 1)
@State(Scope.Thread)
public class AttachCostBenchmark {
    private static final Duration WATCH = Duration.ofSeconds(10);
    private static final Duration ALONE = Duration.ofSeconds(4);

    /** By then the attaching process has started, and the target has compiled its code again. */
    private static final Duration SETTLING = Duration.ofSeconds(4);

    // A turn lasts about a millisecond.
    private static final int BUFFERS_PER_TURN = 5000;
    private static final int BATCHES_PER_TURN = 16;
    private static final int COPIES_PER_TURN = 4;

    @Param("Arena")
    public String allocator;

    /** Allocating and freeing 1 KiB, or reading a 1 MB batch. */
    @Param({"allocate", "read"})
    public String work;

    private BufferAllocator root;
    private Batches batches;
    private byte[] file;
    private final byte[] copy = new byte[1 << 20];
    private int copiedTo;
    private long sink;

    /** JMH adds these up over forks, so give it one. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Cost {
        /** Once the watch has settled. */
        public double percentSlower;

        /** From the start of the attaching process to its end. */
        public double percentSlowerInAll;
    }

    /** The attaching process. */
    public static void main(String[] args) throws IOException, InterruptedException {
        WatchResult.of(new Target(Long.parseLong(args[0])), WATCH, () -> {});
        Cleanup.commandEnded();
    }

    @Setup(Level.Trial)
    public void open() throws IOException {
        root = Contender.of(allocator).open();
        file = Batches.file(Integer.parseInt(Batches.DEFAULT_COUNT));
        batches = new Batches(file, root);
    }

    @TearDown(Level.Trial)
    public void close() throws IOException {
        batches.close();
        root.close();
    }

    @Benchmark
    public long watched(Cost cost) throws IOException, InterruptedException {
        paceFor(ALONE);
        Pace before = paceFor(ALONE);
        List<String> pid = List.of(Long.toString(ProcessHandle.current().pid()));
        Process attach = new ProcessBuilder(
                        Forks.java(List.of("-XX:TieredStopAtLevel=1"), AttachCostBenchmark.class, pid))
                .inheritIO()
                .start();
        Pace start = paceFor(SETTLING);
        Pace settled = paceFor(WATCH.minus(SETTLING));
        Pace end = paceWhile(attach::isAlive);
        if (attach.waitFor() != 0) {
            throw new IOException("attach failed");
        }
        // The allocator is compiled once more.
        paceFor(ALONE);
        double alone = before.plus(paceFor(ALONE)).speed();
        cost.percentSlower = 100 * (1 - settled.speed() / alone);
        cost.percentSlowerInAll = 100 * (1 - start.plus(settled).plus(end).speed() / alone);
        return sink;
    }

    private record Pace(long workNanos, long copyNanos) {
        Pace plus(Pace other) {
            return new Pace(workNanos + other.workNanos, copyNanos + other.copyNanos);
        }

        double speed() {
            return (double) copyNanos / (double) workNanos;
        }
    }

    private Pace paceFor(Duration time) throws IOException {
        long endNanos = System.nanoTime() + time.toNanos();
        return paceWhile(() -> System.nanoTime() - endNanos < 0);
    }

    private Pace paceWhile(BooleanSupplier goesOn) throws IOException {
        Pace pace = new Pace(0, 0);
        while (goesOn.getAsBoolean()) {
            long startNanos = System.nanoTime();
            work();
            long middleNanos = System.nanoTime();
            copy();
            pace = pace.plus(new Pace(middleNanos - startNanos, System.nanoTime() - middleNanos));
        }
        return pace;
    }

    private void work() throws IOException {
        boolean reads = work.equals("read");
        for (int step = reads ? BATCHES_PER_TURN : BUFFERS_PER_TURN; step > 0; step--) {
            sink += reads ? batches.readNext() : TraceCostBenchmark.allocateAndFree(root);
        }
    }

    /** Few and long calls of the JVM's own routine, which is as fast while code is being compiled again. */
    private void copy() {
        for (int step = 0; step < COPIES_PER_TURN; step++) {
            copiedTo = (copiedTo + copy.length) % (file.length - copy.length);
            System.arraycopy(file, copiedTo, copy, 0, copy.length);
        }
    }
}
