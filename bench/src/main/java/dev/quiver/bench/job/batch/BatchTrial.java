package dev.quiver.bench.job.batch;

import dev.quiver.bench.job.data.Codec;
import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.job.data.Selection;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.ColdStart;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Facts;
import dev.quiver.bench.measure.Point;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.Usage;
import dev.quiver.internal.text.Units;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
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

    /** A job that is slow on the primer gains nothing from more. */
    private static final long MOST_PRIMING_NANOS = 300_000_000;

    /** A row as {@code compare} names it. */
    @Param({"Netty", "Arena"})
    public String allocator;

    /** An Arrow file; empty for the built-in data. */
    @Param("")
    public String file;

    /** Of the built-in data, as is the type. */
    @Param("100m")
    public String batchSize;

    @Param("binary")
    public String type;

    @Param("none")
    public String codec;

    @Param("off-heap")
    public String source;

    @Param("checksum")
    public String reader;

    @Param("arrow")
    public String deserializer;

    /** Empty for all columns. */
    @Param("")
    public String select;

    /** Where a pass ends. */
    @Param("" + Dataset.ALL_BATCHES)
    public int batches;

    /** A pause after the cold pass, followed by one more timed pass. */
    @Param("0")
    public String idle;

    /**
     * A small file that is done first, so that the cold pass times the memory and not class loading. Where there is
     * one, {@link #file} has been prepared for the job too.
     */
    @Param("")
    public String primer;

    /** See {@link ColdStart}. */
    @Param("0")
    public String recycle;

    /** The least and the most that each thread warms up for by itself, before JMH's own warm-up. */
    @Param("0")
    public String warmup;

    @Param("0")
    public String longestWarmup;

    /** A pause at the end with no buffer live, after which the resident size is reported. */
    @Param("0")
    public String rest;

    private Work work;
    private Workers workers;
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
                .with(Workload.TYPE, Workload.TYPE.parse(type))
                .with(Workload.CODEC, Workload.CODEC.parse(codec))
                .with(Workload.SOURCE, Workload.SOURCE.parse(source))
                .with(Workload.READER, Workload.READER.parse(reader))
                .with(Workload.DESERIALIZER, Workload.DESERIALIZER.parse(deserializer)));
        Contender contender = Contender.of(allocator);
        Workload selecting = select.isEmpty() ? workload : workload.with(Workload.SELECT, Selection.parse(select));
        JobSetup stage =
                primer.isEmpty() ? prepare(job, selecting) : new JobSetup(Path.of(file), batches, contender, selecting);
        if (job.primes()) {
            prime(job, primer.isEmpty() ? Input.primer(job, workload).data().file() : Path.of(primer), workload);
        }
        work = job.load(stage);

        ColdStart.recycle(Units.parseBytes("recycle", recycle));
        hugeBytesBefore = ProcFiles.hugePageBytes();
        threadsLeft = params.getThreads();

        ExecutorService threads = Executors.newFixedThreadPool(threadsLeft);
        try {
            Stopwatch cold = new Stopwatch();
            // Inside the cold pass, because a pool may pre-touch its reserve as it opens.
            workers = new Workers(contender, work, workload.reader(), threadsLeft);
            timePass(Figures.COLD, cold, threads);
            if (pause("idle", idle)) {
                timePass(Figures.IDLE, new Stopwatch(), threads);
            }
        } finally {
            threads.shutdown();
        }
    }

    Workers.Hand hand(int thread) {
        return workers.hands().get(thread);
    }

    long sourceBytes() {
        return work.sourceBytes();
    }

    /** Every pass of every thread must give the same. */
    synchronized void check(String other) {
        if (!checksum.isEmpty() && !checksum.equals(other)) {
            throw new IllegalStateException(Figures.MISMATCH + ": one pass gave " + checksum + " and another " + other);
        }
        checksum = other;
    }

    /** In place of a tear-down, which JMH may run while other threads are still in theirs. */
    synchronized void threadDone() throws IOException, InterruptedException {
        if (--threadsLeft > 0) {
            return;
        }
        if (workers.heldBytes() > 0) {
            Facts.report(Figures.LIMIT.key(), (double) workers.peakBytes());
            double gained = (double) Math.max(0, ProcFiles.hugePageBytes() - hugeBytesBefore);
            Facts.report(Figures.HUGE_PAGE_SHARE.key(), Math.min(1, gained / workers.heldBytes()));
        }
        for (Workers.Hand hand : workers.hands()) {
            Facts.report(Figures.CHECKSUM, hand.worker().verify());
        }
        workers.dismiss();
        if (pause("rest", rest)) {
            Facts.report(Figures.RESTING.key(), (double) (ProcFiles.residentBytes() - work.sourceBytes()));
        }
        work.close();
        workers.close();
    }

    /** Under plain JMH, does what {@code compare} does before its forks. */
    private JobSetup prepare(BatchJob job, Workload workload) throws IOException {
        Workload stored = job.readsStoredData() ? workload : workload.with(Workload.CODEC, Codec.NONE);
        Dataset data = file.isEmpty()
                ? Dataset.generate(stored.with(Workload.BATCH_SIZE, Workload.BATCH_SIZE.parse(batchSize)))
                : Dataset.of(Path.of(file), workload.selection());
        boolean asItIs = file.isEmpty() || (job.readsStoredData() && stored.codec() == Codec.NONE);
        Input input = job.prepare(asItIs ? data : data.copy(stored), workload);
        return new JobSetup(
                input.data().file(), Math.min(batches, input.mostBatches()), Contender.of(allocator), input.workload());
    }

    /** The allocator is another of the same kind with no settings, so the one that is measured starts empty. */
    private void prime(BatchJob job, Path small, Workload workload) throws IOException {
        Contender plain = Contender.of(Contender.of(allocator).base());
        try (Work priming = job.load(new JobSetup(small, Dataset.ALL_BATCHES, plain, workload));
                Workers throwaway = new Workers(plain, priming, workload.reader(), 1)) {
            long startNanos = System.nanoTime();
            for (int i = 0; i < PRIMING_PASSES && System.nanoTime() - startNanos < MOST_PRIMING_NANOS; i++) {
                pass(throwaway.hands().get(0));
            }
        }
    }

    private void timePass(String phase, Stopwatch watch, ExecutorService threads)
            throws IOException, InterruptedException, ExecutionException {
        long bytes = 0;
        for (Future<Long> pass : threads.invokeAll(workers.hands().stream()
                .<Callable<Long>>map(hand -> () -> pass(hand))
                .toList())) {
            bytes += pass.get();
        }
        Facts.report(phase + Figures.GBPS_SUFFIX, (double) bytes * Byte.SIZE / (System.nanoTime() - watch.startNanos));
        Facts.report(
                phase + Figures.FAULTS_SUFFIX,
                Figures.perGib(Usage.ofProcess().since(watch.before).faults(), bytes));
        for (Workers.Hand hand : workers.hands()) {
            check(hand.worker().checksum());
        }
    }

    /** Returns the bytes of one whole pass. */
    private static long pass(Workers.Hand hand) throws IOException {
        long before = hand.tally().bytes();
        hand.worker().finishPass();
        return hand.tally().bytes() - before;
    }

    private static boolean pause(String name, String time) throws InterruptedException {
        long millis = Units.parseTime(name, time).toMillis();
        Thread.sleep(millis);
        return millis > 0;
    }

    private static final class Stopwatch {
        final Usage before = Usage.ofProcess();
        final long startNanos = System.nanoTime();
    }
}
