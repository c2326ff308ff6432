package dev.quiver.bench.job.write;

import dev.quiver.bench.job.batch.BatchJob;
import dev.quiver.bench.job.batch.Cursor;
import dev.quiver.bench.job.batch.HeldBatches;
import dev.quiver.bench.job.batch.JobSetup;
import dev.quiver.bench.job.batch.Pyarrow;
import dev.quiver.bench.job.batch.Work;
import dev.quiver.bench.job.batch.Worker;
import dev.quiver.bench.job.data.Codec;
import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.job.data.ReaderStyle;
import dev.quiver.bench.job.data.Tally;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Effort;
import dev.quiver.ipc.ArrowFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.Control;

/** Writes batches that lie in the allocator's memory to one new file after another. An operation is one batch. */
public class WriteBenchmark extends BatchJob {
    public WriteBenchmark() {
        super(
                "write",
                "Writing",
                Set.of(Workload.CODEC, Workload.THREADS),
                List.of(Pyarrow.ROW),
                "write holds all the batches, and gives them to Arrow's file writer. Each file is deleted before it need reach"
                        + " the disk; the last is read back for the checksum. The cold pass includes loading the batches.");
    }

    @Benchmark
    public long write(Cursor cursor, Cursor.Throughput throughput, Control control) throws IOException {
        return cursor.step(throughput, control);
    }

    /** The page cache's speed dips for half a second at a time, where a virtual machine's host has taken free pages back. */
    @Override
    public Effort effort(Effort usual) {
        return usual.withIterations(3 * usual.iterations());
    }

    @Override
    public Work load(JobSetup stage) {
        return (allocator, tally) -> new Writer(stage, allocator, tally);
    }

    private static final class Writer implements Worker {
        private final Codec codec;
        private final BufferAllocator allocator;
        private final Tally tally;
        private final HeldBatches batches;
        private final VectorSchemaRoot root;
        private Path file = Dataset.newFile();
        private @Nullable ArrowFileWriter writer;
        private int index;

        Writer(JobSetup stage, BufferAllocator allocator, Tally tally) throws IOException {
            this.allocator = allocator;
            this.tally = tally;
            codec = stage.workload().codec();
            batches = new HeldBatches(ArrowFiles.open(stage.file(), allocator));
            root = batches.newRoot(allocator);
        }

        @Override
        public boolean next() throws IOException {
            if (writer == null) {
                // Truncating it in place would make ext4 write the new one out at its close.
                Files.delete(file);
                file = Dataset.newFile();
                writer = codec.writer(root, batches.dictionaries(), file, tally.codecs());
                index = 0;
            }
            if (index == batches.count()) {
                writer.close();
                writer = null;
                return false;
            }
            tally.count(Tally.usedBytes(batches.load(index++, root)));
            writer.writeBatch();
            return true;
        }

        /** Reading each file back would take as long as writing it. */
        @Override
        public String checksum() throws IOException {
            return Files.size(file) + " bytes";
        }

        @Override
        public String verify() throws IOException {
            finishPass();
            try (ArrowReader reader = ArrowFiles.open(file, allocator)) {
                Tally read = new Tally(ReaderStyle.CHECKSUM);
                while (reader.loadNextBatch()) {
                    read.add(reader.getVectorSchemaRoot());
                }
                return read.finish(reader);
            }
        }

        @Override
        public void close() throws IOException {
            if (writer != null) {
                writer.close();
            }
            root.close();
            batches.close();
            Files.delete(file);
        }
    }
}
