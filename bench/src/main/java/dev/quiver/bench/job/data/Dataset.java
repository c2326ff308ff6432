package dev.quiver.bench.job.data;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.measure.Progress;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Environment;
import dev.quiver.bench.report.Report;
import dev.quiver.internal.text.Units;
import dev.quiver.ipc.ArrowFiles;
import dev.quiver.ipc.ArrowFormatException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/**
 * An Arrow file, or its first batches, read through once and so known to be sound.
 *
 * @param origin the user's file that this is or was made from; null for the built-in data
 * @param selection the columns that the figures are of
 * @param dataBytes the size of all their buffers once loaded, which throughput counts
 * @param checksum what every allocator must get
 */
public record Dataset(
        Path file,
        @Nullable Path origin,
        Selection selection,
        long rows,
        int batches,
        int columns,
        long dataBytes,
        long largestBatchBytes,
        String checksum)
        implements Closeable {
    public static final int ALL_BATCHES = Integer.MAX_VALUE;

    /** Above this, checking a file takes long enough to look like a hang. */
    private static final long SLOW_SCAN_BYTES = 4L << 30;

    private static final byte[] FILE_MAGIC = "ARROW1".getBytes(ISO_8859_1);

    /** The built-in data. */
    public static Dataset generate(Workload workload) throws IOException {
        return scan(Generator.write(workload), null, Selection.ALL, ALL_BATCHES, ReaderStyle.CHECKSUM);
    }

    public static Dataset of(Path file) throws IOException {
        return of(file, Selection.ALL);
    }

    /** A user's file as it is: all its columns or, where some cannot be read, those that are needed. */
    public static Dataset of(Path file, Selection needed) throws IOException {
        if (file.toFile().length() > SLOW_SCAN_BYTES) {
            Progress.say("Reading " + file + " once to check it.");
        }
        if (Files.exists(file) && !Files.isRegularFile(file) && !Files.isDirectory(file)) {
            throw new BadInputException(
                    file + " is a pipe or device, and the data are read many times. Save them to a file first.");
        }
        try {
            // A wrong name is refused before a large file is read.
            scan(file, file, needed, 0, ReaderStyle.CHECKSUM);
            return scan(file, file, holdsAll(file) ? Selection.ALL : needed, ALL_BATCHES, ReaderStyle.CHECKSUM);
        } catch (OutOfMemoryException e) {
            throw new BadInputException(
                    file + " has a batch that does not fit in the " + Units.formatBytes(Environment.availableBytes())
                            + " of memory available. Write it with smaller batches.");
        }
    }

    private static boolean holdsAll(Path file) throws IOException {
        try (BufferAllocator allocator = plainAllocator();
                ArrowReader reader = ArrowFiles.open(file, allocator)) {
            return reader.getVectorSchemaRoot() != null;
        } catch (ArrowFormatException e) {
            return false;
        }
    }

    /** What {@link #copy} would write. */
    public Shape shape(Workload workload) {
        return workload.shape((double) dataBytes / rows, rows, Environment.availableBytes());
    }

    /** A copy in the workload's codec and, if it sets any, batches, of about as many rows as the built-in data have. */
    public Dataset copy(Workload workload) throws IOException {
        Shape shape = shape(workload);
        shape.requireRoom(workload);
        return at(Rebatcher.write(
                this,
                workload.setsBatches() ? shape.rowsPerBatch() : Rebatcher.AS_THEY_ARE,
                shape.rows(),
                workload.codec()));
    }

    /** The data of a temporary file that was made from this one. */
    public Dataset at(Path other) throws IOException {
        return scan(other, origin, selection, ALL_BATCHES, ReaderStyle.CHECKSUM);
    }

    /** Those columns of the first batches, with the checksum that this style of reading gives. */
    public Dataset head(int count, ReaderStyle style, Selection columns) throws IOException {
        return count >= batches && style == ReaderStyle.CHECKSUM && columns.equals(selection)
                ? this
                : scan(file, origin, columns, count, style);
    }

    ArrowReader open(BufferAllocator allocator) throws IOException {
        return selection.of(ArrowFiles.open(file, allocator));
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

    /** Of a sound file: whether it has the stream format, and not the file format. */
    public static boolean isStream(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return !Arrays.equals(in.readNBytes(FILE_MAGIC.length), FILE_MAGIC);
        }
    }

    public static Path newFile() throws IOException {
        return Files.createTempFile(Cleanup.folder(), "data-", ".arrow");
    }

    /** For the work around the measurements, where no {@code quiver.*} setting is to apply. */
    public static BufferAllocator plainAllocator() {
        return new RootAllocator(Environment.availableBytes());
    }

    private static Dataset scan(
            Path file, @Nullable Path origin, Selection selection, int mostBatches, ReaderStyle style)
            throws IOException {
        try (BufferAllocator allocator = plainAllocator();
                ArrowReader reader = selection.of(ArrowFiles.open(file, allocator))) {
            VectorSchemaRoot batch = reader.getVectorSchemaRoot();
            Tally tally = new Tally(style);
            LongSummaryStatistics rows = new LongSummaryStatistics();
            long largestBytes = 0;
            while (rows.getCount() < mostBatches && reader.loadNextBatch()) {
                tally.add(batch);
                rows.accept(batch.getRowCount());
                largestBytes = Math.max(largestBytes, Tally.usedBytes(batch));
            }
            String checksum = tally.finish(reader);
            return new Dataset(
                    file,
                    origin,
                    selection,
                    rows.getSum(),
                    (int) rows.getCount(),
                    batch.getFieldVectors().size(),
                    tally.bytes(),
                    largestBytes,
                    checksum);
        }
    }
}
