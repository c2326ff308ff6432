package dev.quiver.bench.study.columns;

import dev.quiver.bench.job.data.Checksum;
import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Contender;
import dev.quiver.internal.settings.Allocators;
import dev.quiver.ipc.ArrowFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Opens a cached file of 1 KiB binaries, adds up all its data as longs, and closes it. An operation is a megabit, so
 * operations per millisecond are Gbps. A wrong sum fails the benchmark.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@OperationsPerInvocation(MappedReadBenchmark.ROWS / 1000 * 8192 / 1000)
@Fork(3)
@Warmup(iterations = 1, time = 1)
@Measurement(iterations = 2, time = 500, timeUnit = TimeUnit.MILLISECONDS)
public class MappedReadBenchmark {
    /** Half a gigabyte, beyond any cache, and a whole number of megabits. */
    static final int ROWS = 500_000;

    @Param({"1000", "100000"})
    public int rowsPerBatch;

    /** How the file entered the page cache, which decides the size of the pages that a mapping gets. */
    @Param({"writing", "mapping"})
    public String cachedBy;

    private Dataset data;
    private BufferAllocator netty;
    private long expected;

    /** A Python process that sums the file whenever it is asked, so that its start is not timed. */
    @State(Scope.Thread)
    public static class Python {
        private static final String SCRIPT = """
                import sys, numpy, pyarrow
                def total():
                    with pyarrow.memory_map(sys.argv[1]) as source:
                        reader = pyarrow.ipc.open_file(source)
                        batches = map(reader.get_batch, range(reader.num_record_batches))
                        return sum(int(numpy.frombuffer(b.column(0).buffers()[2], numpy.uint64).sum()) for b in batches)
                for _ in sys.stdin:
                    print(total() % 2**64, flush=True)
                """;

        private Process process;

        @Setup
        public void start(MappedReadBenchmark benchmark) throws IOException {
            process = new ProcessBuilder(
                            "python3", "-c", SCRIPT, benchmark.data.file().toString())
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
        }

        long sum() throws IOException {
            process.getOutputStream().write('\n');
            process.getOutputStream().flush();
            String line = process.inputReader().readLine();
            if (line == null) {
                throw new IOException("Python gave no sum. It needs pyarrow and numpy.");
            }
            return Long.parseUnsignedLong(line);
        }

        @TearDown
        public void stop() {
            process.destroy();
        }
    }

    @Setup
    public void writeFile() throws IOException, InterruptedException {
        data = Dataset.generate(
                Workload.DEFAULT.with(Workload.ROWS, (long) ROWS).with(Workload.ROWS_PER_BATCH, rowsPerBatch));
        netty = Contender.of(Allocators.NETTY).open();
        // Otherwise the kernel writes it out during the measurement, and cannot evict it.
        try (FileChannel channel = FileChannel.open(data.file())) {
            channel.force(false);
        }
        if (cachedBy.equals("mapping")) {
            evict(data.file());
        }
        expected = sum(ArrowFiles.map(data.file(), netty));
    }

    @TearDown
    public void close() throws IOException {
        netty.close();
        data.close();
    }

    @Benchmark
    public long arrowFileReader() throws IOException {
        return checked(sum(new ArrowFileReader(FileChannel.open(data.file()), netty)));
    }

    @Benchmark
    public long map() throws IOException {
        return checked(sum(ArrowFiles.map(data.file(), netty)));
    }

    @Benchmark
    public long pyarrow(Python python) throws IOException {
        return checked(python.sum());
    }

    private static long sum(ArrowReader reader) throws IOException {
        try (reader) {
            VarBinaryVector values =
                    (VarBinaryVector) reader.getVectorSchemaRoot().getVector(0);
            long sum = 0;
            while (reader.loadNextBatch()) {
                sum += Checksum.sum(values.getDataBuffer(), values.getStartOffset(values.getValueCount()));
            }
            return sum;
        }
    }

    private long checked(long sum) {
        if (sum != expected) {
            throw new IllegalStateException("The sum is " + sum + ", not " + expected);
        }
        return sum;
    }

    private static void evict(Path file) throws IOException, InterruptedException {
        Process dd = new ProcessBuilder("dd", "if=" + file, "iflag=nocache", "count=0", "status=none").start();
        if (dd.waitFor() != 0) {
            throw new IOException("GNU dd could not evict " + file + ". Run with -p cachedBy=writing.");
        }
    }
}
