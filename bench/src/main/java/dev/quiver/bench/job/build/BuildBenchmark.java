package dev.quiver.bench.job.build;

import dev.quiver.bench.job.batch.BatchJob;
import dev.quiver.bench.job.batch.Cursor;
import dev.quiver.bench.job.batch.HeldBatches;
import dev.quiver.bench.job.batch.Input;
import dev.quiver.bench.job.batch.JobSetup;
import dev.quiver.bench.job.batch.Work;
import dev.quiver.bench.job.batch.Worker;
import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.job.data.ReaderStyle;
import dev.quiver.bench.job.data.Tally;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.AgentJar;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.JmhTrial;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Text;
import dev.quiver.ipc.ArrowFiles;
import dev.quiver.spi.PoolProvider.Trait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.Control;

/**
 * Builds each batch row by row in new vectors, which start empty and double as they fill, and then reads it once. The
 * values come from a mapping of the data. An operation is one batch.
 */
public class BuildBenchmark extends BatchJob {
    public BuildBenchmark() {
        super(
                "build",
                "Building",
                Set.of(Workload.THREADS),
                List.of(),
                "build fills new vectors row by row with setSafe (copyFromSafe for rarer types), and reads every byte once."
                        + " A pool that can grow buffers in place runs under the agent.");
    }

    @Benchmark
    public long build(Cursor cursor, Cursor.Throughput throughput, Control control) throws IOException {
        return cursor.step(throughput, control);
    }

    @Override
    public String copying() {
        return "setting values, growing and zeroing";
    }

    @Override
    public boolean callsKernel(Workload workload) {
        return false;
    }

    @Override
    public JmhTrial adjust(JmhTrial trial) {
        Contender row = trial.contender();
        try {
            return row.has(Trait.GROWS) && !row.hasFastPaths()
                    ? trial.jvmFlags("-javaagent:" + AgentJar.extract())
                    : trial;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A batch can take a second. */
    @Override
    public Effort effort(Effort usual) {
        return usual.warmingUpTo(2 * usual.longestWarmup().toMillis());
    }

    /** Built vectors hold other bytes under their nulls than the file does, so the checksum is that of one building. */
    @Override
    public Input prepare(Dataset data, Workload workload) throws IOException {
        super.prepare(data, workload);
        String why;
        try {
            String checksum = buildOnce(data, workload, "zero");
            if (data.origin() == null || checksum.equals(buildOnce(data, workload, "poison"))) {
                return new Input(data, checksum, workload);
            }
            why = "it leaves bytes unwritten, so the result cannot be checked";
        } catch (UnsupportedOperationException
                | IllegalArgumentException
                | IllegalStateException
                | IndexOutOfBoundsException e) {
            why = Text.firstLine(e);
        }
        throw new BadInputException(data.name() + " has a column that Arrow Java cannot build a value at a time (" + why
                + "), so it does not suit --job build.");
    }

    private String buildOnce(Dataset data, Workload workload, String fill) throws IOException {
        Contender filling = Contender.of(Contender.ARENA + ":limit=none:trace=none:fill=" + fill);
        try (BufferAllocator allocator = filling.open();
                Work work = load(new JobSetup(data.file(), Dataset.ALL_BATCHES, filling, workload));
                Worker worker = work.worker(allocator, new Tally(ReaderStyle.CHECKSUM))) {
            worker.finishPass();
            return worker.checksum();
        }
    }

    @Override
    public Work load(JobSetup stage) throws IOException {
        BufferAllocator mapping = Dataset.plainAllocator();
        HeldBatches source = new HeldBatches(ArrowFiles.map(stage.file(), mapping));
        // Its pages are mapped now, and not in the cold pass.
        Tally touched = new Tally(ReaderStyle.CHECKSUM);
        try (VectorSchemaRoot root = source.newRoot(mapping)) {
            IntStream.range(0, source.count()).forEach(index -> touched.add(source.load(index, root)));
        }
        return new Work() {
            @Override
            public Worker worker(BufferAllocator allocator, Tally tally) throws IOException {
                return new Builder(source, source.newRoot(mapping), allocator, tally);
            }

            @Override
            public long sourceBytes() {
                return touched.bytes();
            }

            @Override
            public void close() throws IOException {
                source.close();
                mapping.close();
            }
        };
    }
}
