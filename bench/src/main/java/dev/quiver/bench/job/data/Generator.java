package dev.quiver.bench.job.data;

import dev.quiver.bench.measure.Cleanup;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedWidthVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Writes the built-in data: seeded random values, the same on every machine. */
final class Generator {
    /** Binary offsets are 32-bit, and Arrow rounds its buffers up. */
    static final int MAX_COLUMN_BYTES = Integer.MAX_VALUE - 1024;

    /** Values are copied from a block of noise, from a new offset each time, which is as fast as writing the file. */
    private static final int NOISE_BYTES = 1 << 20;

    private final Workload workload;
    private final SplittableRandom random = new SplittableRandom(0);
    private final byte[] noise = new byte[NOISE_BYTES];

    private Generator(Workload workload) {
        this.workload = workload;
        random.nextBytes(noise);
    }

    static Path write(Workload workload) throws IOException {
        Shape shape = workload.shape();
        shape.requireRoom(workload);
        return new Generator(workload).write(shape.rowsPerBatch(), shape.rows());
    }

    private Path write(int rowsPerBatch, long rows) throws IOException {
        Schema schema = new Schema(IntStream.range(0, workload.columns())
                .mapToObj(i -> Field.nullable("c" + i, workload.type().arrowType.getType()))
                .toList());
        Path file = Dataset.newFile();
        try (BufferAllocator allocator = Dataset.plainAllocator();
                VectorSchemaRoot batch = VectorSchemaRoot.create(schema, allocator);
                ArrowFileWriter writer =
                        new ArrowFileWriter(batch, null, FileChannel.open(file, StandardOpenOption.WRITE))) {
            batch.getFieldVectors().forEach(vector -> allocate(vector, rowsPerBatch));
            for (long left = rows; left > 0 && !Cleanup.interrupted(); left -= rowsPerBatch) {
                int count = (int) Math.min(left, rowsPerBatch);
                batch.getFieldVectors().forEach(vector -> fill(vector, count));
                batch.setRowCount(count);
                writer.writeBatch();
            }
        }
        return file;
    }

    private void allocate(FieldVector vector, int rows) {
        if (vector instanceof VarBinaryVector binaries) {
            binaries.allocateNew((long) rows * workload.valueBytes(), rows);
            int valueBytes = workload.valueBytes();
            for (long row = 0; row <= rows; row++) {
                binaries.getOffsetBuffer().setInt(row * Integer.BYTES, (int) row * valueBytes);
            }
            binaries.setLastSet(rows - 1);
        } else {
            ((FixedWidthVector) vector).allocateNew(rows);
        }
    }

    private void fill(FieldVector vector, int rows) {
        long bytes = (long) rows * workload.valueBytes();
        for (long done = 0; done < bytes; ) {
            int offset = random.nextInt(NOISE_BYTES / 2);
            int length = (int) Math.min(NOISE_BYTES - offset, bytes - done);
            vector.getDataBuffer().setBytes(done, noise, offset, length);
            done += length;
        }
        ArrowBuf validity = vector.getValidityBuffer();
        validity.setOne(0L, (rows + 7L) / 8);
        int nulls = workload.nullsIn(rows);
        for (long i = 0; i < nulls; i++) {
            // One in each of equal stretches: an exact count, at places that no branch predictor learns.
            BitVectorHelper.unsetBit(validity, (int) random.nextLong(i * rows / nulls, (i + 1) * rows / nulls));
        }
    }
}
