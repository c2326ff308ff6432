package dev.quiver.bench.job.read;

import dev.quiver.bench.job.batch.Cursor;
import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.job.batch.JobSetup;
import dev.quiver.bench.job.batch.Pyarrow;
import dev.quiver.bench.job.batch.ReadingJob;
import dev.quiver.bench.job.batch.Work;
import dev.quiver.bench.job.data.Tally;
import dev.quiver.ipc.ArrowFiles;
import java.io.IOException;
import java.io.Reader;
import java.nio.channels.SeekableByteChannel;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.Control;

/** Reads an Arrow file batch after batch, and from the start again at its end. An operation is one batch. */
public class ReadBenchmark extends ReadingJob {
    public ReadBenchmark() {
        super(
                "read",
                "Reading",
                List.of(Figures.CEILING, Figures.MAP, Pyarrow.ROW),
                "read loads each batch from a channel, and reads every byte once. ceiling reuses its buffers with no"
                        + " allocator; map is ArrowFiles.map.");
    }

    @Benchmark
    public long read(Cursor cursor, Cursor.Throughput throughput, Control control) throws IOException {
        return cursor.step(throughput, control);
    }

    @Override
    public Work load(JobSetup stage) throws IOException {
        if (stage.contender().is(Figures.MAP)) {
            return (allocator, tally) -> new Reader(
                    () -> stage.workload().selection().of(ArrowFiles.map(stage.file(), allocator)),
                    stage.mostBatches(),
                    tally);
        }
        return super.load(stage);
    }

    @Override
    protected ArrowReader open(
            JobSetup stage, boolean stream, SeekableByteChannel channel, BufferAllocator allocator, Tally tally)
            throws IOException {
        return stage.workload().deserializer().open(channel, stream, allocator, tally.codecs());
    }
}
