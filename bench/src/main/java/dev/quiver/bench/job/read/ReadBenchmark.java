package dev.quiver.bench.job.read;

import dev.quiver.bench.job.batch.BatchJob;
import dev.quiver.bench.job.batch.Cursor;
import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.job.batch.Stage;
import dev.quiver.bench.job.batch.Work;
import dev.quiver.bench.job.batch.Worker;
import dev.quiver.bench.job.data.Source;
import dev.quiver.bench.job.data.Tally;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Facts;
import dev.quiver.ipc.ArrowFiles;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.Control;

/** Reads an Arrow file batch after batch, and from the start again at its end. An operation is one batch. */
public class ReadBenchmark extends BatchJob {
    @Benchmark
    public long read(Cursor cursor, Cursor.Throughput throughput, Control control) throws IOException {
        return cursor.step(throughput, control);
    }

    @Override
    public String name() {
        return "read";
    }

    @Override
    public Work load(Stage stage) throws IOException {
        boolean mapped = stage.contender().is(Figures.MAP);
        Source source = mapped ? Source.FILE : stage.workload().given().get(Workload.SOURCE);
        Source.Opener channels = source.load(stage.file());
        Facts.report(Figures.SOURCE_BYTES, source == Source.FILE ? 0 : (double) Files.size(stage.file()));
        return (allocator, tally) -> new Reader(
                () -> mapped
                        ? ArrowFiles.map(stage.file(), allocator)
                        : stage.workload().deserializer().open(channels.open(), allocator),
                tally);
    }

    /** Opens a new reader for each pass. */
    private static final class Reader implements Worker {
        private final IOSupplier<ArrowReader> opener;
        private final Tally tally;
        private @Nullable ArrowReader reader;
        private String checksum = "";

        Reader(IOSupplier<ArrowReader> opener, Tally tally) {
            this.opener = opener;
            this.tally = tally;
        }

        @Override
        public boolean next() throws IOException {
            reader = reader == null ? opener.get() : reader;
            if (reader.loadNextBatch()) {
                tally.add(reader.getVectorSchemaRoot());
                return true;
            }
            checksum = tally.finish(reader);
            close();
            return false;
        }

        @Override
        public String checksum() {
            return checksum;
        }

        @Override
        public void close() throws IOException {
            if (reader != null) {
                reader.close();
                reader = null;
            }
        }
    }
}
