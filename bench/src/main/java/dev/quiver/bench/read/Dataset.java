package dev.quiver.bench.read;

import dev.quiver.bench.cli.BadInputException;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.runner.Cleanup;
import dev.quiver.bench.runner.Progress;
import dev.quiver.internal.Units;
import dev.quiver.ipc.ArrowFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LongSummaryStatistics;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * An Arrow file that has been read through once, so it is known to be sound.
 *
 * @param dataBytes the size of all its buffers once loaded, which throughput counts
 * @param storedBytes the size of the same in the file, where they may be compressed
 * @param checksum what every allocator must get
 * @param temporary whether closing deletes the file
 */
public record Dataset(
        Path file,
        Path primer,
        long rows,
        int batches,
        int columns,
        long dataBytes,
        long storedBytes,
        long largestBatchBytes,

        String checksum,
        boolean temporary)
        implements AutoCloseable {

    /** Above this, checking a file takes long enough to look like a hang. */
    private static final long SLOW_SCAN_BYTES = 4L << 30;

    /** The built-in data. */
    public static Dataset generate(Workload workload) throws IOException {
        return scan(Generator.write(workload), workload, true);
    }

    /** A user's file as it is. */
    public static Dataset of(Path file, Workload workload) throws IOException {
        if (file.toFile().length() > SLOW_SCAN_BYTES) {
            Progress.say("Reading " + file + " once to check it.");
        }
        try {
            return scan(file, workload, false);
        } catch (OutOfMemoryException e) {
            throw new BadInputException(
                    file + " has a batch that does not fit in the " + Units.formatBytes(Workload.availableBytes())
                            + " of memory available. Write it with smaller batches.");
        }
    }

    /** What {@link #rebatch} would write. */
    public Shape shape(Workload workload) {
        return workload.shape((double) dataBytes / rows, rows, Workload.availableBytes());
    }

    /** A copy in the workload's batches, of no more rows than the built-in data would have. */
    public Dataset rebatch(Workload workload) throws IOException {
        Shape shape = shape(workload);
        shape.requireRoom(workload);
        return scan(Rebatcher.write(file, shape.rowsPerBatch(), shape.rows()), workload, true);
    }

    public boolean isEmpty() {
        return rows == 0 || storedBytes == 0;
    }

    /** Adds the file's shape to a report's input. */
    public void describe(Report.Builder report) {
        report.input("rows", rows)
                .input("batches", batches)
                .input("columns", columns)
                .input("dataBytes", dataBytes);
    }

    @Override
    public void close() throws IOException {
        Files.deleteIfExists(primer);
        if (temporary) {
            Files.deleteIfExists(file);
        }
    }

    static Path newFile() throws IOException {
        return Files.createTempFile(Cleanup.folder(), "data-", ".arrow");
    }

    /** For the work around the measurements, where no {@code quiver.*} setting is to apply. */
    static BufferAllocator plainAllocator() {
        return new RootAllocator(Workload.availableBytes());
    }

    private static Dataset scan(Path file, Workload workload, boolean temporary) throws IOException {
        try (BufferAllocator allocator = plainAllocator();
                ArrowReader reader = ArrowFiles.open(file, allocator)) {
            VectorSchemaRoot batch = reader.getVectorSchemaRoot();
            Pass pass = new Pass(reader, workload.reader());
            LongSummaryStatistics rows = new LongSummaryStatistics();
            LongSummaryStatistics bytes = new LongSummaryStatistics();
            while (pass.next()) {
                rows.accept(batch.getRowCount());
                bytes.accept(batch.getFieldVectors().stream()
                        .mapToLong(Dataset::usedBytes)
                        .sum());
            }
            long dictionaryBytes = reader.getDictionaryVectors().values().stream()
                    .mapToLong(dictionary -> usedBytes(dictionary.getVector()))
                    .sum();
            return new Dataset(
                    file,
                    Generator.primer(workload),
                    rows.getSum(),
                    (int) rows.getCount(),
                    batch.getFieldVectors().size(),
                    bytes.getSum() + dictionaryBytes,
                    pass.storedBytes(),
                    Math.max(0, bytes.getMax()),
                    pass.checksum(),
                    temporary);
        }
    }

    /** The bytes that the checksum reads. Arrow's own {@code getBufferSize} overflows at 2 GiB. */
    private static long usedBytes(FieldVector vector) {
        return vector.getValueCount() == 0
                ? 0
                : vector.getFieldBuffers().stream()
                                .mapToLong(ArrowBuf::writerIndex)
                                .sum()
                        + vector.getChildrenFromFields().stream()
                                .mapToLong(Dataset::usedBytes)
                                .sum();
    }
}
