package dev.quiver.column;

import dev.quiver.internal.os.RawMemory;
import org.apache.arrow.vector.IntVector;

/** A read-only view of the ints in a vector. */
public final class IntColumn extends ColumnView {
    private IntColumn(IntVector vector) {
        super(vector, vector.getDataBuffer(), (long) vector.getValueCount() * Integer.BYTES);
    }

    /** Returns a view of the rows that {@code vector} has now. Close it after use. */
    public static IntColumn of(IntVector vector) {
        return new IntColumn(vector);
    }

    /** Returns the value at {@code index}. For a null row that is whatever its slot holds: ask {@link #isNull}. */
    public int get(int index) {
        return RawMemory.getInt(slot(index, Integer.BYTES));
    }

    /** Returns the sum of the values that are not null. */
    public long sum() {
        long sum = 0;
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
