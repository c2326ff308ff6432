package dev.quiver.column;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.function.Function;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.ViewVarCharVector;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BinaryColumnTest {
    private static final String[] WORDS = {
        "a", null, "", "twelve bytes", "thirteen byte", "x".repeat(100_000), "a second long one"
    };

    @AutoClose
    private final RootAllocator allocator = new RootAllocator();

    @Test
    void everyVariableLayoutGivesItsValuesAfterTheVectorHasClosed() {
        assertReadsWords(new VarBinaryVector("v", allocator), BinaryColumn::of);
        assertReadsWords(new LargeVarCharVector("v", allocator), BinaryColumn::of);
        assertReadsWords(new ViewVarCharVector("v", allocator), BinaryColumn::of);
    }

    @Test
    void fixedSizeValuesAreRead() {
        try (FixedSizeBinaryVector vector = new FixedSizeBinaryVector("v", allocator, 3)) {
            vector.setSafe(1, new byte[] {1, 2, 3});
            vector.setValueCount(2);
            try (BinaryColumn column = BinaryColumn.of(vector)) {
                byte[] target = new byte[4];
                assertThat(column.length(0)).isZero();
                assertThat(column.copyTo(1, target, 1)).isEqualTo(3);
                assertThat(target).containsExactly(0, 1, 2, 3);
            }
        }
    }

    @Test
    void rangesOutsideTheValueTheTargetOrTheDataThrow() {
        try (VarBinaryVector vector = fill(new VarBinaryVector("v", allocator));
                BinaryColumn column = BinaryColumn.of(vector)) {
            assertThatThrownBy(() -> column.byteAt(0, 1)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> column.length(WORDS.length)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> column.copyTo(3, new byte[12], 1)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> column.copyTo(3, new byte[12], -1)).isInstanceOf(IndexOutOfBoundsException.class);
            for (int offset : new int[] {-5, Integer.MAX_VALUE}) {
                vector.getOffsetBuffer().setInt(Integer.BYTES, offset);
                assertThatThrownBy(() -> column.byteAt(0, 0)).isInstanceOf(IndexOutOfBoundsException.class);
            }
        }
    }

    private static <V extends VariableWidthFieldVector> void assertReadsWords(
            V vector, Function<V, BinaryColumn> view) {
        try (BinaryColumn column = view.apply(fill(vector))) {
            vector.close();
            for (int row = 0; row < WORDS.length; row++) {
                byte[] bytes = new byte[column.length(row)];
                assertThat(column.copyTo(row, bytes, 0)).isEqualTo(bytes.length);
                assertThat(column.isNull(row) ? null : new String(bytes, UTF_8)).isEqualTo(WORDS[row]);
            }
            assertThat(column.byteAt(3, 11)).isEqualTo((byte) 's');
            assertThat(column.byteAt(4, 12)).isEqualTo((byte) 'e');
        }
    }

    private static <V extends VariableWidthFieldVector> V fill(V vector) {
        vector.allocateNew();
        for (int row = 0; row < WORDS.length; row++) {
            if (WORDS[row] != null) {
                vector.setSafe(row, WORDS[row].getBytes(UTF_8));
            }
        }
        vector.setValueCount(WORDS.length);
        return vector;
    }
}
