package dev.quiver.bench.job.batch;

import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.job.data.Deserializer;
import dev.quiver.bench.job.data.Source;
import dev.quiver.bench.job.data.StockReading;
import dev.quiver.bench.job.data.StockReading.Storage;
import dev.quiver.bench.job.data.Tally;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Environment;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** A job that reads a file as it is stored: through Arrow's own reader, unless that cannot or the user says so. */
public abstract class ReadingJob extends BatchJob {
    /** About half a second of Arrow's decoder for linked LZ4 blocks. */
    private static final long SLOW_PASS_BYTES = 2 << 20;

    private static final String WHOLE_BATCH =
            "Stock Arrow's reader cannot select columns: it reads the whole batch, and only the chosen columns count.";

    protected ReadingJob(String name, String doing, List<String> extraRows, String note) {
        super(name, doing, Workload.OF_SOME_JOBS, extraRows, note);
    }

    /** Opens a reader on a channel at the start of the data. */
    protected abstract ArrowReader open(
            JobSetup stage, boolean stream, SeekableByteChannel channel, BufferAllocator allocator, Tally tally)
            throws IOException;

    @Override
    public final boolean readsStoredData() {
        return true;
    }

    @Override
    public final boolean isSlow(Optional<Dataset> stored, Workload workload) {
        return workload.deserializer() == Deserializer.ARROW
                && stored.filter(data -> data.dataBytes() > SLOW_PASS_BYTES / 2
                                && StockReading.storage(data).linked())
                        .isPresent();
    }

    @Override
    public final boolean callsKernel(Workload workload) {
        return workload.given().is(Workload.SOURCE, Source.FILE);
    }

    @Override
    public Input prepare(Dataset data, Workload workload) throws IOException {
        Storage storage = StockReading.storage(data);
        Workload chosen = workload.with(Workload.CODEC, storage.codec())
                .with(Workload.SOURCE, workload.source(Files.size(data.file()), Environment.availableBytes()));
        List<String> notes = new ArrayList<>();
        if (workload.deserializer() == Deserializer.ARROW) {
            int most = storage.linked()
                    ? (int) Math.max(1, SLOW_PASS_BYTES / (data.dataBytes() / data.batches()))
                    : Dataset.ALL_BATCHES;
            Dataset head = data.head(most, workload.reader(), workload.selection());
            Optional<String> why = StockReading.whyMisreads(head, most, workload.reader());
            if (why.isEmpty()) {
                if (storage.linked()) {
                    notes.add(linked(head, data));
                }
                if (workload.given().has(Workload.SELECT)) {
                    notes.add(
                            workload.given().has(Workload.DESERIALIZER)
                                    ? WHOLE_BATCH
                                    : WHOLE_BATCH
                                            + " The row Netty uses it. The other allocators' rows use ArrowFiles with select, so a program needs that call for their gain; flags alone do not give it.");
                }
                return new Input(head, most, head.checksum(), chosen, notes);
            }
            String cannot = "Arrow's own reader cannot read " + data.name() + ": " + why.get() + ".";
            if (workload.given().has(Workload.DESERIALIZER)) {
                throw new BadInputException(cannot + " Use --deserializer quiver.");
            }
            notes.add(cannot + " Quiver's reader, ArrowFiles.open, is measured in its place.");
        }
        Dataset all = data.head(Dataset.ALL_BATCHES, workload.reader(), workload.selection());
        return new Input(
                all,
                Dataset.ALL_BATCHES,
                all.checksum(),
                chosen.with(Workload.DESERIALIZER, Deserializer.QUIVER),
                notes);
    }

    @Override
    public Work load(JobSetup stage) throws IOException {
        Source source = stage.workload().given().get(Workload.SOURCE);
        Source.Opener channels = source.load(stage.file());
        long sourceBytes = source == Source.FILE ? 0 : Files.size(stage.file());
        boolean stream = Dataset.isStream(stage.file());
        return new Work() {
            @Override
            public Worker worker(BufferAllocator allocator, Tally tally) {
                return new Reader(
                        () -> stage.workload()
                                .selection()
                                .ofAny(open(stage, stream, channels.open(), allocator, tally), allocator),
                        stage.mostBatches(),
                        tally);
            }

            @Override
            public long sourceBytes() {
                return sourceBytes;
            }
        };
    }

    private static String linked(Dataset head, Dataset whole) {
        String part = head.batches() < whole.batches()
                ? ", so a pass reads only the first " + head.batches() + " of " + whole.batches() + " batches"
                : "";
        return "The file has linked LZ4 blocks, as pyarrow and pandas write them. Arrow's own reader decodes those very slowly"
                + part
                + ". The row Arena:fast=all replaces that decoder. Or try --deserializer quiver, which measures ArrowFiles.open, or --codec zstd.";
    }

    /** Opens a new reader for each pass. */
    protected static final class Reader implements Worker {
        private final IOSupplier<ArrowReader> opener;
        private final int mostBatches;
        private final Tally tally;
        private @Nullable ArrowReader reader;
        private int batches;
        private String checksum = "";

        public Reader(IOSupplier<ArrowReader> opener, int mostBatches, Tally tally) {
            this.opener = opener;
            this.mostBatches = mostBatches;
            this.tally = tally;
        }

        @Override
        public boolean next() throws IOException {
            if (reader == null) {
                reader = opener.get();
                batches = 0;
            }
            if (batches++ < mostBatches && reader.loadNextBatch()) {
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
