package dev.quiver.column;

import dev.quiver.internal.os.RawMemory;
import org.apache.arrow.vector.Float8Vector;

/** A read-only view of the doubles in a vector. */
public final class DoubleColumn extends ColumnView {
    private DoubleColumn(Float8Vector vector) {
        super(vector, vector.getDataBuffer(), (long) vector.getValueCount() * Double.BYTES);
    }

    /** Returns a view of the rows that {@code vector} has now. Close it after use. */
    public static DoubleColumn of(Float8Vector vector) {
        return new DoubleColumn(vector);
    }

    /** Returns the value at {@code index}. For a null row that is whatever its slot holds: ask {@link #isNull}. */
    public double get(int index) {
        return Double.longBitsToDouble(RawMemory.getLong(slot(index, Double.BYTES)));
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
