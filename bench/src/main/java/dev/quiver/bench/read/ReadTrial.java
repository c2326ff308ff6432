package dev.quiver.bench.read;

import dev.quiver.bench.runner.Contender;
import dev.quiver.bench.runner.Facts;
import dev.quiver.internal.Units;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.BenchmarkParams;

/** What the threads of one {@link ReadBenchmark} fork share, and the passes that come before its warm-up. */
@State(Scope.Benchmark)
public class ReadTrial {
    /** Enough batches for the JIT to compile the copy and the checksum. */
    private static final int PRIMING_PASSES = 60;

    /** An allocator as {@code compare} names it, {@code ceiling} or {@code map}. */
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

    /** A small file that is read first, so that the cold pass times the memory and not class loading. */
    @Param("")
    public String primer;

    /** Memory to touch and free just before the cold pass; see {@link #recycle(long)}. */
    @Param("0")
    public String recycle;

    private Readers readers;
    private String checksum = "";
    private int threadsLeft;
    private long hugeBytesBefore;
    private boolean hugePagesNoted;
    private long ops;
    private long bytes;
    private long threadFaults;

    @Setup(Level.Trial)
    public void open(BenchmarkParams params) throws IOException, InterruptedException, ExecutionException {
        Path data = file.isEmpty() ? Generator.write(Workload.DEFAULT.with(Knob.BATCH_SIZE, batchSize)) : Path.of(file);
        Contender contender = Contender.of(allocator);
        Source from = Knob.constant(
                Source.class, Knob.SOURCE.parse(contender.base().equalsIgnoreCase(Reading.MAP) ? "file" : source));

        prime(primer.isEmpty() ? Generator.primer(Workload.DEFAULT) : Path.of(primer), contender, from);
        recycle(Units.parseBytes("recycle", recycle));
        Source.Opener channels = from.load(data);
        Facts.report(Reading.SOURCE_BYTES, from == Source.FILE ? 0 : (double) Files.size(data));
        hugeBytesBefore = ProcFiles.hugePageBytes(start -> true);
        threadsLeft = params.getThreads();
        ExecutorService threads = Executors.newFixedThreadPool(threadsLeft);
        try {
            Stopwatch cold = new Stopwatch();
            // Inside the cold pass, because a pool may pre-touch its reserve as it opens.
            readers = readers(contender, data, channels, threadsLeft);
            cold.report(Reading.COLD, passOnEach(threads));
            Duration pause = Units.parseTime("idle", idle);
            if (!pause.isZero()) {
                Thread.sleep(pause.toMillis());
                Stopwatch rested = new Stopwatch();
                rested.report(Reading.IDLE, passOnEach(threads));
            }
        } finally {
            threads.shutdown();
        }
        Facts.report(ReadBenchmark.CHECKSUM, checksum);
    }

    Pass open(int thread) throws IOException {
        return readers.open(thread);
    }

    /** Every pass of every thread must give the same. */
    synchronized void check(String other) {
        if (!checksum.isEmpty() && !checksum.equals(other)) {
            throw new IllegalStateException(Reading.MISMATCH + ": one pass gave " + checksum + " and another " + other);
        }
        checksum = other;
    }

    synchronized void count(long moreOps, long moreBytes, long moreFaults) {
        ops += moreOps;
        bytes += moreBytes;
        threadFaults += moreFaults;
    }

    /** Each thread calls this before it lets go of its last batch, so the first call sees them all live. */
    synchronized void noteHugePages() {
        if (!hugePagesNoted && readers.heldBytes() > 0) {
            double gained = (double) Math.max(0, ProcFiles.hugePageBytes(start -> true) - hugeBytesBefore);
            Facts.report(ReadBenchmark.HUGE_PAGE_SHARE, Math.min(1, gained / readers.heldBytes()));
        }
        hugePagesNoted = true;
    }

    /** In place of a tear-down, which JMH may run while other threads are still in theirs. */
    synchronized void threadDone() {
        if (--threadsLeft == 0) {
            Facts.report(ReadBenchmark.BYTES_PER_OP, (double) bytes / ops);
            Facts.report(ReadBenchmark.THREAD_FAULTS_PER_BYTE, (double) threadFaults / bytes);
            readers.close();
        }
    }

    private Readers readers(Contender contender, Path data, Source.Opener channels, int threads) {
        return new Readers(
                contender,
                data,
                channels,
                Knob.constant(Deserializer.class, Knob.DESERIALIZER.parse(deserializer)),
                Knob.constant(ReaderStyle.class, Knob.READER.parse(reader)),
                threads);
    }

    /** The allocator is another of the same kind with no settings, so the one that is measured starts empty. */
    private void prime(Path small, Contender contender, Source from) throws IOException {
        try (Readers throwaway = readers(Contender.of(contender.base()), small, from.load(small), 1)) {
            for (int i = 0; i < PRIMING_PASSES; i++) {
                try (Pass pass = throwaway.open(0)) {
                    pass.finish();
                }
            }
        }
    }

    /**
     * A virtual machine may hand pages that have lain free for seconds back to its host, and their next touch costs
     * twenty times as much. The cold pass would then depend on what the fork before this one happened to free. This gives
     * every allocator the same start: free pages that the host backs. No allocator can hold less, so the peak is
     * unchanged.
     */
    private static void recycle(long bytes) {
        if (bytes > 0) {
            try (BufferAllocator pool = Contender.of(Reading.ARENA).open()) {
                pool.buffer(bytes).close();
            }
        }
    }

    private long passOnEach(ExecutorService threads) throws InterruptedException, ExecutionException {
        List<Callable<Long>> passes = IntStream.range(0, threadsLeft)
                .<Callable<Long>>mapToObj(thread -> () -> wholePass(thread))
                .toList();
        long storedBytes = 0;
        for (Future<Long> pass : threads.invokeAll(passes)) {
            storedBytes += pass.get();
        }
        return storedBytes;
    }

    private long wholePass(int thread) throws IOException {
        try (Pass pass = open(thread)) {
            check(pass.finish().checksum());
            return pass.storedBytes();
        }
    }

    private static final class Stopwatch {
        private final Usage before = Usage.ofProcess();
        private final long startNanos = System.nanoTime();

        void report(String phase, long storedBytes) {
            long nanos = System.nanoTime() - startNanos;
            long faults = Usage.ofProcess().since(before).faults();
            Facts.report(phase + Reading.GBPS_SUFFIX, (double) storedBytes * Byte.SIZE / nanos);
            Facts.report(phase + Reading.FAULTS_PER_BYTE_SUFFIX, (double) faults / storedBytes);
        }
    }
}
