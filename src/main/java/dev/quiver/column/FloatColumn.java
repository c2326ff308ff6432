package dev.quiver.column;

import dev.quiver.internal.os.RawMemory;
import org.apache.arrow.vector.Float4Vector;

/** A read-only view of the floats in a vector. */
public final class FloatColumn extends ColumnView {
    private FloatColumn(Float4Vector vector) {
        super(vector, vector.getDataBuffer(), (long) vector.getValueCount() * Float.BYTES);
    }

    /** Returns a view of the rows that {@code vector} has now. Close it after use. */
    public static FloatColumn of(Float4Vector vector) {
        return new FloatColumn(vector);
    }

    /** Returns the value at {@code index}. For a null row that is whatever its slot holds: ask {@link #isNull}. */
    public float get(int index) {
        return Float.intBitsToFloat(RawMemory.getInt(slot(index, Float.BYTES)));
    }

    /** Returns the sum of the values that are not null. */
    public double sum() {
        double sum = 0;
        for (int start = nextValue(0); start < size(); ) {
            int end = nextNull(start);
            for (int i = start; i < end; i++) {
                sum += get(i);
            }
            start = nextValue(end);
        }
        return sum;
    }
}
