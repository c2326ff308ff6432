package dev.quiver.bench.job.data;

import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Environment;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.text.Units;
import java.io.IOException;
import java.nio.file.Files;

/** The size of data that are yet to be written. */
public record Shape(long rows, int rowsPerBatch, double rowBytes) {
    /** A file's footer lists every batch, and this many take 24 MB. */
    private static final long MAX_BATCHES = 1_000_000;

    public long batchBytes() {
        return Math.round(rowsPerBatch * rowBytes);
    }

    public long batches() {
        return (rows - 1) / rowsPerBatch + 1;
    }

    /** Refuses, before anything is written, what the format, the memory or the disk cannot hold. */
    public void requireRoom(Workload workload) throws IOException {
        if (batches() > MAX_BATCHES) {
            throw new BadInputException(
                    "The data would have more than " + MAX_BATCHES + " batches. Give fewer --rows, or larger batches.");
        }
        if (batchBytes() * workload.largestShare() > Generator.MAX_COLUMN_BYTES) {
            throw new BadInputException("Batches of " + Units.formatBytes(batchBytes())
                    + " are too large: a column ends at 2 GiB. Make them smaller.");
        }
        // Each thread holds a batch, and one more may be in the making.
        if (batchBytes() * (workload.threads() + 1.0) > Environment.availableBytes()) {
            throw new BadInputException("Batches of " + Units.formatBytes(batchBytes()) + " on " + workload.threads()
                    + " thread(s) do not fit in the " + Units.formatBytes(Environment.availableBytes())
                    + " of memory available. Make them smaller.");
        }
        requireDiskRoom(rows * rowBytes);
    }

    public static void requireDiskRoom(double bytes) throws IOException {
        long freeBytes = Files.getFileStore(Cleanup.folder()).getUsableSpace();
        if (bytes > freeBytes) {
            throw new BadInputException("The data would take " + Unit.BYTES.show(bytes) + ", and "
                    + Cleanup.folder().getParent() + " has " + Units.formatBytes(freeBytes)
                    + " free. Ask for less, or set TMPDIR to another folder.");
        }
    }
}
