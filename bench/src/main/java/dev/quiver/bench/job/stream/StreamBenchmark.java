package dev.quiver.bench.job.stream;

import dev.quiver.bench.job.batch.Cursor;
import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.job.batch.Input;
import dev.quiver.bench.job.batch.JobSetup;
import dev.quiver.bench.job.batch.Pyarrow;
import dev.quiver.bench.job.batch.ReadingJob;
import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.job.data.Deserializer;
import dev.quiver.bench.job.data.Source;
import dev.quiver.bench.job.data.Tally;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.ipc.ArrowFiles;
import dev.quiver.ipc.IndexedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.Control;

/** Reads the stream format from an {@code InputStream}, as from a socket or an object store. An operation is one batch. */
public class StreamBenchmark extends ReadingJob {
    public StreamBenchmark() {
        super(
                "stream",
                "Streaming",
                List.of(Figures.CEILING, Pyarrow.ROW),
                "stream gives Arrow's stream reader an InputStream, on the cached file unless --source says otherwise, and reads every byte once.");
    }

    @Benchmark
    public long stream(Cursor cursor, Cursor.Throughput throughput, Control control) throws IOException {
        return cursor.step(throughput, control);
    }

    @Override
    public Input prepare(Dataset data, Workload workload) throws IOException {
        requireOneStream(data);
        // Much of a stream's cost is the system calls of its small reads, which bytes in memory would hide.
        Workload fromFile =
                workload.given().has(Workload.SOURCE) ? workload : workload.with(Workload.SOURCE, Source.FILE);
        return super.prepare(Dataset.isStream(data.file()) ? data : data.at(StreamCopy.write(data)), fromFile);
    }

    private static void requireOneStream(Dataset data) throws IOException {
        if (data.batches() > 0 && Dataset.isStream(data.file())) {
            try (BufferAllocator allocator = Dataset.plainAllocator();
                    IndexedReader reader = ArrowFiles.open(Files.newInputStream(data.file()), allocator)) {
                reader.select().loadBatch(data.batches() - 1);
            } catch (IndexOutOfBoundsException e) {
                throw new BadInputException(
                        data.name()
                                + " holds several streams, and the reader of an InputStream ends with the first. Use --job read.");
            }
        }
    }

    @Override
    protected ArrowReader open(
            JobSetup stage, boolean stream, SeekableByteChannel channel, BufferAllocator allocator, Tally tally)
            throws IOException {
        // Not a FileInputStream, whose channel the JDK would use in its place.
        InputStream in = Channels.newInputStream(channel);
        return stage.workload().deserializer() == Deserializer.ARROW
                ? new ArrowStreamReader(in, allocator, tally.codecs())
                : ArrowFiles.open(in, allocator);
    }
}
