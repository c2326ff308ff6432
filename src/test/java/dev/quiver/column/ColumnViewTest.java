package dev.quiver.column;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ColumnViewTest {
    @AutoClose
    private final RootAllocator allocator = new RootAllocator();

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.01, 0.5, 0.99, 1})
    void nullsAreFoundAtEverySizeAroundWordBoundaries(double nullShare) {
        Random random = new Random(1);
        for (int size = 0; size <= 200; size++) {
            try (IntVector vector = ints(256)) {
                BitSet nulls = new BitSet();
                // Rows past the size get nulls too: their bits must not count.
                for (int row = 0; row < 256; row++) {
                    if (random.nextDouble() < (row < size ? nullShare : 0.5)) {
                        vector.setNull(row);
                        nulls.set(row);
                    }
                }
                nulls.set(256);
                vector.setValueCount(size);
                try (IntColumn column = IntColumn.of(vector)) {
                    assertThat(column.size()).isEqualTo(size);
                    assertThat(column.hasNulls()).isEqualTo(nulls.nextSetBit(0) < size);
                    assertThat(column.sum())
                            .isEqualTo(IntStream.range(0, size)
                                    .filter(row -> !nulls.get(row))
                                    .sum());
                    for (int row = 0; row <= size; row++) {
                        assertThat(column.nextNull(row)).isEqualTo(Math.min(size, nulls.nextSetBit(row)));
                        assertThat(column.nextValue(row)).isEqualTo(Math.min(size, nulls.nextClearBit(row)));
                        if (row < size) {
                            assertThat(column.isNull(row) ? null : column.get(row))
                                    .isEqualTo(vector.getObject(row));
                        }
                    }
                }
            }
        }
    }

    @Test
    void eachTypeGivesItsValues() {
        try (BigIntVector longs = new BigIntVector("l", allocator);
                Float4Vector floats = new Float4Vector("f", allocator);
                Float8Vector doubles = new Float8Vector("d", allocator)) {
            longs.setSafe(2, Long.MIN_VALUE + 1);
            floats.setSafe(2, -1.5f);
            doubles.setSafe(2, Math.PI);
            // Values under nulls, which sums must leave out.
            longs.set(0, 1);
            floats.set(0, 1);
            doubles.set(0, 1);
            List.of(longs, floats, doubles).forEach(vector -> vector.setNull(0));
            longs.setValueCount(3);
            floats.setValueCount(3);
            doubles.setValueCount(3);
            try (LongColumn l = LongColumn.of(longs);
                    FloatColumn f = FloatColumn.of(floats);
                    DoubleColumn d = DoubleColumn.of(doubles)) {
                assertThat(l.get(2)).isEqualTo(l.sum()).isEqualTo(Long.MIN_VALUE + 1);
                assertThat(f.get(2)).isEqualTo((float) f.sum()).isEqualTo(-1.5f);
                assertThat(d.get(2)).isEqualTo(d.sum()).isEqualTo(Math.PI);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 11, Integer.MAX_VALUE, Integer.MIN_VALUE})
    void anIndexOutOfRangeThrows(int index) {
        try (IntVector vector = ints(10);
                IntColumn column = IntColumn.of(vector)) {
            assertThatThrownBy(() -> column.get(10)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> column.get(index)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> column.isNull(index)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> column.nextNull(index)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> column.nextValue(index)).isInstanceOf(IndexOutOfBoundsException.class);
        }
    }

    @Test
    void aViewKeepsItsBuffersUntilItIsClosedAndThenThrows() {
        IntColumn column;
        try (IntVector vector = ints(10)) {
            column = IntColumn.of(vector);
        }
        assertThat(allocator.getAllocatedMemory()).isPositive();
        assertThat(column.get(9)).isEqualTo(9);

        column.close();
        column.close();
        assertThat(allocator.getAllocatedMemory()).isZero();
        assertThatThrownBy(() -> column.get(0)).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> column.isNull(0)).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> column.nextNull(0)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aVectorThatWasNeverFilledGivesAnEmptyView() {
        try (IntVector vector = new IntVector("n", allocator);
                IntColumn column = IntColumn.of(vector)) {
            assertThat(column.size()).isZero();
            assertThat(column.nextValue(0)).isZero();
        }
    }

    @Test
    void readingAllocatesNothingPerValue() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        int size = 100_000;
        try (IntVector vector = ints(size);
                IntColumn column = IntColumn.of(vector)) {
            long before = threads.getCurrentThreadAllocatedBytes();
            long sum = 0;
            for (int row = 0; row < size; row++) {
                sum += column.isNull(row) ? 0 : column.get(row);
            }
            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(size);
            assertThat(sum).isEqualTo((size - 1L) * size / 2);
        }
    }

    private IntVector ints(int size) {
        IntVector vector = new IntVector("n", allocator);
        for (int row = 0; row < size; row++) {
            vector.setSafe(row, row);
        }
        vector.setValueCount(size);
        return vector;
    }
}
