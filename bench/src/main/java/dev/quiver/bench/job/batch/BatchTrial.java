package dev.quiver.bench.job.batch;

import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Facts;
import dev.quiver.bench.measure.Point;
import dev.quiver.internal.Units;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.Usage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.arrow.memory.BufferAllocator;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.BenchmarkParams;

/** What the threads of a {@link BatchJob}'s fork share, and the passes that come before and after its iterations. */
@State(Scope.Benchmark)
public class BatchTrial {
    /** Enough batches for the JIT to compile the copy and the checksum. */
    private static final int PRIMING_PASSES = 60;

    /** A row as {@code compare} names it. */
    @Param({"Netty", "Arena"})
    public String allocator;

    /** An Arrow file; empty for the built-in data. */
    @Param("")
    public String file;

    /** Of the built-in data. */
    @Param("100m")
    public String batchSize;

    @Param("off-heap")
    public String source;

    @Param("checksum")
    public String reader;

    @Param("quiver")
    public String deserializer;

    /** A pause after the cold pass, followed by one more timed pass. */
    @Param("0")
    public String idle;

    /** A small file that is done first, so that the cold pass times the memory and not class loading. */
    @Param("")
    public String primer;

    /** Memory to touch and free just before the cold pass; see {@link #recycle(long)}. */
    @Param("0")
    public String recycle;

    private Crew crew;
    private String checksum = "";
    private int threadsLeft;
    private long hugeBytesBefore;

    @Setup(Level.Trial)
    public void open(BenchmarkParams params)
            throws IOException, InterruptedException, ExecutionException, ReflectiveOperationException {
        String benchmark = params.getBenchmark();
        BatchJob job = Class.forName(benchmark.substring(0, benchmark.lastIndexOf('.')))
                .asSubclass(BatchJob.class)
                .getConstructor()
                .newInstance();
        Workload workload = new Workload(Point.EMPTY
                .with(Workload.SOURCE, Workload.SOURCE.parse(source))
                .with(Workload.READER, Workload.READER.parse(reader))
                .with(Workload.DESERIALIZER, Workload.DESERIALIZER.parse(deserializer)));
        Contender contender = Contender.of(allocator);
        Workload builtIn = workload.with(Workload.BATCH_SIZE, Workload.BATCH_SIZE.parse(batchSize));
        Path data = file.isEmpty() ? Dataset.generate(builtIn).file() : Path.of(file);
        prime(job, primer.isEmpty() ? Dataset.generate(workload.primer()).file() : Path.of(primer), workload);
        recycle(Units.parseBytes("recycle", recycle));
        Work work = job.load(new Stage(data, contender, workload));

        hugeBytesBefore = ProcFiles.hugePageBytes(start -> true);
        threadsLeft = params.getThreads();

        ExecutorService threads = Executors.newFixedThreadPool(threadsLeft);
        try {
            Stopwatch cold = new Stopwatch();
            // Inside the cold pass, because a pool may pre-touch its reserve as it opens.
            crew = new Crew(contender, work, workload.reader(), threadsLeft);
            timePass(Figures.COLD, cold, threads);
            Duration pause = Units.parseTime("idle", idle);
            if (!pause.isZero()) {
                Thread.sleep(pause.toMillis());
                timePass(Figures.IDLE, new Stopwatch(), threads);
            }
        } finally {
            threads.shutdown();
        }
        Facts.report(Figures.CHECKSUM, checksum);
    }

    Crew.Hand hand(int thread) {
        return crew.hands().get(thread);
    }

    /** Every pass of every thread must give the same. */
    synchronized void check(String other) {
        if (!checksum.isEmpty() && !checksum.equals(other)) {
            throw new IllegalStateException(Figures.MISMATCH + ": one pass gave " + checksum + " and another " + other);
        }
        checksum = other;
    }

    /** In place of a tear-down, which JMH may run while other threads are still in theirs. */
    synchronized void threadDone() throws IOException {
        if (--threadsLeft > 0) {
            return;
        }
        if (crew.heldBytes() > 0) {
            double gained = (double) Math.max(0, ProcFiles.hugePageBytes(start -> true) - hugeBytesBefore);
            Facts.report(Figures.HUGE_PAGE_SHARE.key(), Math.min(1, gained / crew.heldBytes()));
        }

        crew.close();
    }

    /**
     * A virtual machine may hand pages that have lain free for seconds back to its host, and their next touch costs
     * twenty times as much. This gives every allocator the same start: free pages that the host backs.
     */
    private static void recycle(long bytes) {
        try (BufferAllocator pool = Contender.of("Arena:pretouch=true").open()) {
            pool.buffer(bytes).close();
        }
    }

    /** The allocator is another of the same kind with no settings, so the one that is measured starts empty. */
    private void prime(BatchJob job, Path small, Workload workload) throws IOException {
        Contender plain = Contender.of(Contender.of(allocator).base());
        try (Crew throwaway = new Crew(plain, job.load(new Stage(small, plain, workload)), workload.reader(), 1)) {
            for (int i = 0; i < PRIMING_PASSES; i++) {
                pass(throwaway.hands().get(0));
            }
        }
    }

    private void timePass(String phase, Stopwatch watch, ExecutorService threads)
            throws IOException, InterruptedException, ExecutionException {
        long bytes = 0;
        for (Future<Long> pass : threads.invokeAll(crew.hands().stream()
                .<Callable<Long>>map(hand -> () -> pass(hand))
                .toList())) {
            bytes += pass.get();
        }
        Facts.report(phase + Figures.GBPS_SUFFIX, (double) bytes * Byte.SIZE / (System.nanoTime() - watch.startNanos));
        Facts.report(
                phase + Figures.FAULTS_SUFFIX,
                Figures.perGib(Usage.ofProcess().since(watch.before).faults(), bytes));
        for (Crew.Hand hand : crew.hands()) {
            check(hand.worker().checksum());
        }
    }

    /** Returns the bytes of one whole pass. */
    private static long pass(Crew.Hand hand) throws IOException {
        long before = hand.tally().bytes();
        boolean more = true;
        while (more) {
            more = hand.worker().next();
        }
        return hand.tally().bytes() - before;
    }

    private static final class Stopwatch {
        final Usage before = Usage.ofProcess();
        final long startNanos = System.nanoTime();
    }
}
