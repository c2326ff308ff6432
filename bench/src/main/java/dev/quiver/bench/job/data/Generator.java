package dev.quiver.bench.job.data;

import dev.quiver.bench.measure.Cleanup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedWidthVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Writes the built-in data: seeded random values, the same on every machine. */
public final class Generator {
    /** Binary offsets are 32-bit, and Arrow rounds its buffers up. */
    public static final int MAX_COLUMN_BYTES = Integer.MAX_VALUE - 1024;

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
        boolean mixed = workload.type() == ValueType.MIXED;
        Orders orders = new Orders();
        Schema schema = new Schema(IntStream.range(0, workload.columns())
                .mapToObj(i -> Field.nullable("c" + i, (mixed ? Orders.type(i) : workload.type().arrowType).getType()))
                .toList());
        Path file = Dataset.newFile();
        try (BufferAllocator allocator = Dataset.plainAllocator();
                VectorSchemaRoot batch = VectorSchemaRoot.create(schema, allocator);
                ArrowFileWriter writer = workload.codec()
                        .writer(batch, new MapDictionaryProvider(), file, CommonsCompressionFactory.INSTANCE)) {
            batch.getFieldVectors()
                    .forEach(mixed ? FieldVector::allocateNew : vector -> allocate(vector, rowsPerBatch));
            for (long left = rows; left > 0 && !Cleanup.interrupted(); left -= rowsPerBatch) {
                int count = (int) Math.min(left, rowsPerBatch);
                for (int column = 0; column < workload.columns(); column++) {
                    FieldVector vector = batch.getVector(column);
                    if (mixed) {
                        orders.fill(vector, column, count);
                    } else {
                        fill(vector, count);
                    }
                    putNulls(vector, count);
                }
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
    }

    private void putNulls(FieldVector vector, int rows) {
        ArrowBuf validity = vector.getValidityBuffer();
        // No bit beyond the last row, as in the bitmap that a reader makes where none is stored.
        validity.setOne(0L, rows / Byte.SIZE);
        if (rows % Byte.SIZE > 0) {
            validity.setByte(rows / Byte.SIZE, (1 << (rows % Byte.SIZE)) - 1);
        }
        int nulls = workload.nullsIn(rows);
        for (long i = 0; i < nulls; i++) {
            // One in each of equal stretches: an exact count, at places that no branch predictor learns.
            BitVectorHelper.unsetBit(validity, (int) random.nextLong(i * rows / nulls, (i + 1) * rows / nulls));
        }
    }
}
