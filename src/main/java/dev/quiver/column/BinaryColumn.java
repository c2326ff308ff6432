package dev.quiver.column;

import dev.quiver.internal.os.RawMemory;
import java.util.Objects;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthViewVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.ValueVector;

/**
 * A read-only view of the binaries or UTF-8 strings in a vector, in any of Arrow's layouts. A null row reads as empty.
 * Offsets are checked as they are read, so one that points outside the data throws {@link IndexOutOfBoundsException}.
 */
public final class BinaryColumn extends ColumnView {
    private enum Layout {
        OFFSETS,
        LARGE_OFFSETS,
        VIEWS,
        FIXED
    }

    /** A view starts with the length. A short value follows it; a long one has a prefix, then these two. */
    private static final int VIEW_BUFFER_AT = 8;

    private static final int VIEW_OFFSET_AT = 12;

    private final Layout layout;
    private final int slotBytes;
    private final ArrowBuf[] data;

    private BinaryColumn(ValueVector vector, Layout layout, ArrowBuf slots, int slotBytes, ArrowBuf... data) {
        super(vector, slots, slotCount(vector.getValueCount(), layout) * slotBytes, data);
        this.layout = layout;
        this.slotBytes = slotBytes;
        this.data = data;
    }

    /** Returns a view of the rows that a VarBinary or VarChar vector has now. Close it after use. */
    public static BinaryColumn of(BaseVariableWidthVector vector) {
        return new BinaryColumn(
                vector, Layout.OFFSETS, vector.getOffsetBuffer(), Integer.BYTES, vector.getDataBuffer());
    }

    /** Returns a view of the rows that a LargeVarBinary or LargeVarChar vector has now. Close it after use. */
    public static BinaryColumn of(BaseLargeVariableWidthVector vector) {
        return new BinaryColumn(
                vector, Layout.LARGE_OFFSETS, vector.getOffsetBuffer(), Long.BYTES, vector.getDataBuffer());
    }

    /** Returns a view of the rows that a ViewVarBinary or ViewVarChar vector has now. Close it after use. */
    public static BinaryColumn of(BaseVariableWidthViewVector vector) {
        ArrowBuf[] data = vector.getDataBuffers().toArray(new ArrowBuf[0]);
        return new BinaryColumn(
                vector, Layout.VIEWS, vector.getDataBuffer(), BaseVariableWidthViewVector.ELEMENT_SIZE, data);
    }

    /** Returns a view of the rows that {@code vector} has now. Close it after use. */
    public static BinaryColumn of(FixedSizeBinaryVector vector) {
        return new BinaryColumn(vector, Layout.FIXED, vector.getDataBuffer(), vector.getByteWidth());
    }

    /** Returns the length in bytes of the value at {@code index}. */
    public int length(int index) {
        if (isNull(index)) {
            return 0;
        }
        long slot = slot(index, slotBytes);
        long length;
        if (layout == Layout.OFFSETS) {
            length = (long) RawMemory.getInt(slot + Integer.BYTES) - RawMemory.getInt(slot);
        } else if (layout == Layout.LARGE_OFFSETS) {
            length = RawMemory.getLong(slot + Long.BYTES) - RawMemory.getLong(slot);
        } else {
            length = layout == Layout.VIEWS ? RawMemory.getInt(slot) : slotBytes;
        }
        return (int) Objects.checkIndex(length, Integer.MAX_VALUE + 1L);
    }

    /** Returns the byte at {@code position} within the value at {@code index}. */
    public byte byteAt(int index, int position) {
        int length = length(index);
        Objects.checkIndex(position, length);
        return RawMemory.getByte(address(index, length) + position);
    }

    /** Copies the value at {@code index} into {@code target} from {@code offset} on, and returns its length. */
    public int copyTo(int index, byte[] target, int offset) {
        int length = length(index);
        Objects.checkFromIndexSize(offset, length, target.length);
        if (length > 0) {
            RawMemory.copy(address(index, length), target, offset, length);
        }
        return length;
    }

    private long address(int index, int length) {
        long slot = slot(index, slotBytes);
        if (layout == Layout.OFFSETS) {
            return within(data[0], RawMemory.getInt(slot), length);
        }
        if (layout == Layout.LARGE_OFFSETS) {
            return within(data[0], RawMemory.getLong(slot), length);
        }
        if (layout == Layout.FIXED) {
            return slot;
        }
        return length <= BaseVariableWidthViewVector.INLINE_SIZE
                ? slot + Integer.BYTES
                : within(
                        data[RawMemory.getInt(slot + VIEW_BUFFER_AT)], RawMemory.getInt(slot + VIEW_OFFSET_AT), length);
    }

    private static long within(ArrowBuf buffer, long offset, int length) {
        return buffer.memoryAddress() + Objects.checkFromIndexSize(offset, length, buffer.capacity());
    }

    /** Offsets have one more entry than there are rows, unless there are none. */
    private static long slotCount(int rows, Layout layout) {
        return rows > 0 && (layout == Layout.OFFSETS || layout == Layout.LARGE_OFFSETS) ? rows + 1L : rows;
    }
}
