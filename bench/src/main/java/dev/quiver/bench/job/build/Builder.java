package dev.quiver.bench.job.build;

import dev.quiver.bench.job.batch.HeldBatches;
import dev.quiver.bench.job.batch.Worker;
import dev.quiver.bench.job.data.Tally;
import java.io.IOException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthViewVector;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** One thread of the job {@code build}. */
final class Builder implements Worker {
    private final HeldBatches source;
    private final VectorSchemaRoot values;
    private final BufferAllocator allocator;
    private final Tally tally;
    private @Nullable VectorSchemaRoot built;
    private int index;
    private String checksum = "";

    /** Owns {@code values}, which are empty vectors for the source. */
    Builder(HeldBatches source, VectorSchemaRoot values, BufferAllocator allocator, Tally tally) {
        this.source = source;
        this.values = values;
        this.allocator = allocator;
        this.tally = tally;
    }

    @Override
    public boolean next() throws IOException {
        release();
        if (index == source.count()) {
            index = 0;
            checksum = tally.finish(source.dictionaries());
            return false;
        }
        built = source.newRoot(allocator);
        copy(source.load(index++, values), built);
        tally.add(built);
        return true;
    }

    @Override
    public String checksum() {
        return checksum;
    }

    @Override
    public void close() {
        release();
        values.close();
    }

    static void copy(VectorSchemaRoot from, VectorSchemaRoot to) {
        FieldVector[] sources = from.getFieldVectors().toArray(FieldVector[]::new);
        FieldVector[] targets = to.getFieldVectors().toArray(FieldVector[]::new);
        for (int row = 0; row < from.getRowCount(); row++) {
            copyRow(sources, targets, row);
        }
        to.setRowCount(from.getRowCount());
    }

    /** Tests of type, which the compiler turns into the straight code that a program for one schema would have. */
    private static void copyRow(FieldVector[] sources, FieldVector[] targets, int row) {
        for (int column = 0; column < sources.length; column++) {
            FieldVector from = sources[column];
            FieldVector to = targets[column];
            if (from instanceof BaseVariableWidthVector bytes && !bytes.isNull(row)) {
                ((BaseVariableWidthVector) to)
                        .setSafe(row, 1, bytes.getStartOffset(row), bytes.getEndOffset(row), bytes.getDataBuffer());
            } else if (from instanceof BigIntVector longs && !longs.isNull(row)) {
                ((BigIntVector) to).setSafe(row, longs.get(row));
            } else if (from instanceof IntVector ints && !ints.isNull(row)) {
                ((IntVector) to).setSafe(row, ints.get(row));
            } else if (from instanceof Float8Vector doubles && !doubles.isNull(row)) {
                ((Float8Vector) to).setSafe(row, doubles.get(row));
            } else if (from instanceof Float4Vector floats && !floats.isNull(row)) {
                ((Float4Vector) to).setSafe(row, floats.get(row));
            } else if (from instanceof BaseVariableWidthViewVector views) {
                setView(views, (BaseVariableWidthViewVector) to, row);
            } else if (!(from instanceof NullVector)) {
                to.copyFromSafe(row, row, from);
            }
        }
    }

    /** Arrow leaves the view of a null as it found the memory, which would reach the checksum. */
    private static void setView(BaseVariableWidthViewVector from, BaseVariableWidthViewVector to, int row) {
        to.setSafe(row, from.isNull(row) ? new byte[0] : from.get(row));
        if (from.isNull(row)) {
            to.setNull(row);
        }
    }

    private void release() {
        if (built != null) {
            built.close();
            built = null;
        }
    }
}
