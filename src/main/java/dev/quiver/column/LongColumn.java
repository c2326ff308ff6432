package dev.quiver.column;

import dev.quiver.internal.os.RawMemory;
import org.apache.arrow.vector.BigIntVector;

/** A read-only view of the longs in a vector. */
public final class LongColumn extends ColumnView {
    private LongColumn(BigIntVector vector) {
        super(vector, vector.getDataBuffer(), (long) vector.getValueCount() * Long.BYTES);
    }

    /** Returns a view of the rows that {@code vector} has now. Close it after use. */
    public static LongColumn of(BigIntVector vector) {
        return new LongColumn(vector);
    }

    /** Returns the value at {@code index}. For a null row that is whatever its slot holds: ask {@link #isNull}. */
    public long get(int index) {
        return RawMemory.getLong(slot(index, Long.BYTES));
    }

    /** Returns the sum of the values that are not null. It wraps around on overflow. */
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
