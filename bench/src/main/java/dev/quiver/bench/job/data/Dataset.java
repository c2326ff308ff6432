package dev.quiver.bench.job.data;

import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.measure.Progress;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Report;
import dev.quiver.internal.Units;
import dev.quiver.ipc.ArrowFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LongSummaryStatistics;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/**
 * An Arrow file read through once and so known to be sound.
 *
 * @param origin the user's file that this is or was made from; null for the built-in data
 * @param dataBytes the size of all its buffers once loaded, which throughput counts
 * @param checksum what every allocator must get
 */
public record Dataset(
        Path file,
        @Nullable Path origin,
        long rows,
        int batches,
        int columns,
        long dataBytes,
        long largestBatchBytes,
        String checksum)
        implements Closeable {

    /** Above this, checking a file takes long enough to look like a hang. */
    private static final long SLOW_SCAN_BYTES = 4L << 30;

    /** The built-in data. */
    public static Dataset generate(Workload workload) throws IOException {
        return scan(Generator.write(workload), null, ReaderStyle.CHECKSUM);
    }

    /** A user's file as it is. */
    public static Dataset of(Path file) throws IOException {
        if (file.toFile().length() > SLOW_SCAN_BYTES) {
            Progress.say("Reading " + file + " once to check it.");
        }

        try {
            return scan(file, file, ReaderStyle.CHECKSUM);
        } catch (OutOfMemoryException e) {
            throw new BadInputException(
                    file + " has a batch that does not fit in the " + Units.formatBytes(Workload.availableBytes())
                            + " of memory available. Write it with smaller batches.");
        }
    }

    /** What {@link #copy} would write. */
    public Shape shape(Workload workload) {
        return workload.shape((double) dataBytes / rows, rows, Workload.availableBytes());
    }

    /** A copy in the workload's batches, of about as many rows as the built-in data have. */
    public Dataset copy(Workload workload) throws IOException {
        Shape shape = shape(workload);
        shape.requireRoom(workload);
        return scan(Rebatcher.write(file, shape.rowsPerBatch(), shape.rows()), origin, ReaderStyle.CHECKSUM);
    }

    /** With the checksum that this style of reading gives. */
    public Dataset readAs(ReaderStyle style) throws IOException {
        return style == ReaderStyle.CHECKSUM ? this : scan(file, origin, style);
    }

    public boolean isEmpty() {
        return rows == 0 || dataBytes == 0;
    }

    /** What messages call it. */
    public String name() {
        return origin == null ? "the built-in workload" : origin.toString();
    }

    /** Adds the shape to a report's input. */
    public void describe(Report.Builder report) {
        if (origin != null) {
            report.input("file", name());
        }
        report.input("rows", rows)
                .input("batches", batches)
                .input("columns", columns)
                .input("dataBytes", dataBytes);
    }

    /** Deletes the file, unless it is the user's. */
    @Override
    public void close() throws IOException {
        if (!file.equals(origin)) {
            Files.deleteIfExists(file);
        }
    }

    public static Path newFile() throws IOException {
        return Files.createTempFile(Cleanup.folder(), "data-", ".arrow");
    }

    /** For the work around the measurements, where no {@code quiver.*} setting is to apply. */
    public static BufferAllocator plainAllocator() {
        return new RootAllocator(Workload.availableBytes());
    }

    private static Dataset scan(Path file, @Nullable Path origin, ReaderStyle style) throws IOException {
        try (BufferAllocator allocator = plainAllocator();
                ArrowReader reader = ArrowFiles.open(file, allocator)) {
            VectorSchemaRoot batch = reader.getVectorSchemaRoot();
            Tally tally = new Tally(style);
            LongSummaryStatistics rows = new LongSummaryStatistics();
            long largestBytes = 0;
            while (reader.loadNextBatch()) {
                tally.add(batch);
                rows.accept(batch.getRowCount());
                largestBytes = Math.max(largestBytes, Tally.usedBytes(batch));
            }
            String checksum = tally.finish(reader);
            return new Dataset(
                    file,
                    origin,
                    rows.getSum(),
                    (int) rows.getCount(),
                    batch.getFieldVectors().size(),
                    tally.bytes(),
                    largestBytes,
                    checksum);
        }
    }
}
