package dev.quiver.column;

import dev.quiver.internal.os.RawMemory;
import java.util.Arrays;
import java.util.Objects;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.ValueVector;

/**
 * What all views share: the size, the nulls, and a hold on the vector's buffers.
 *
 * <p>Arrow checks a volatile reference count on every read, which keeps the compiler from moving anything out of a loop.
 * A view takes its references once. Its checks then read plain fields, and the compiler runs them once per loop.
 *
 * <p>A view stays valid after its vector is cleared, reloaded or closed. An index out of range throws {@link
 * IndexOutOfBoundsException}, and reading a closed view throws {@link IllegalStateException}. Any number of threads may
 * read a view, but it must not be closed while they do. Make a new view after writing to the vector.
 */
public abstract sealed class ColumnView implements AutoCloseable
        permits IntColumn, LongColumn, FloatColumn, DoubleColumn, BinaryColumn {
    private final ArrowBuf[] held;
    private final long validityAddress;
    private final long slotsAddress;
    private final int size;
    private final boolean hasNulls;
    /** Outside the stretch from the first null to the last, one comparison answers for the bitmap. */
    private final int firstNull;

    private final int nullStretch;
    private boolean closed;

    /** The slots are the buffer with an entry per row, and {@code others} are those that they point into. */
    ColumnView(ValueVector vector, ArrowBuf slots, long slotBytes, ArrowBuf... others) {
        ArrowBuf validity = vector.getValidityBuffer();
        size = vector.getValueCount();
        if (size < 0 || validity.capacity() * Byte.SIZE < size || slots.capacity() < slotBytes) {
            throw new IllegalArgumentException(
                    "The buffers of vector '" + vector.getName() + "' are too small for its " + size + " values.");
        }
        held = Arrays.copyOf(others, others.length + 2);
        held[others.length] = validity;
        held[others.length + 1] = slots;
        for (ArrowBuf buffer : held) {
            if (buffer.refCnt() == 0) {
                throw new IllegalStateException("The buffers of vector '" + vector.getName() + "' were released.");
            }
        }
        for (ArrowBuf buffer : held) {
            buffer.getReferenceManager().retain();
        }
        validityAddress = validity.memoryAddress();
        slotsAddress = slots.memoryAddress();
        firstNull = find(0, -1L);
        hasNulls = firstNull < size;
        nullStretch = hasNulls ? lastNull() - firstNull + 1 : 0;
    }

    /** Returns the number of rows. */
    public final int size() {
        return size;
    }

    /** Returns whether any row is null. */
    public final boolean hasNulls() {
        return hasNulls;
    }

    /** Returns whether the row at {@code index} is null. This costs nothing in a column without nulls. */
    public final boolean isNull(int index) {
        check(index);
        return hasNulls
                && Integer.compareUnsigned(index - firstNull, nullStretch) < 0
                && (RawMemory.getByte(validityAddress + (index >>> 3)) & (1 << (index & 7))) == 0;
    }

    /** Returns the first null row at or after {@code from}, or {@link #size} if there is none. It tests 64 at a time. */
    public final int nextNull(int from) {
        checkStart(from);
        return from < firstNull + nullStretch ? find(Math.max(from, firstNull), -1L) : size;
    }

    /** Returns the first row at or after {@code from} that is not null, or {@link #size} if there is none. */
    public final int nextValue(int from) {
        checkStart(from);
        return hasNulls ? find(from, 0) : from;
    }

    /** Releases the buffers. Closing again does nothing. */
    @Override
    public final void close() {
        if (!closed) {
            closed = true;
            for (ArrowBuf buffer : held) {
                buffer.getReferenceManager().release();
            }
        }
    }

    /** Returns the address of a row's slot. */
    final long slot(int index, int widthBytes) {
        return slotsAddress + (long) check(index) * widthBytes;
    }

    private int check(int index) {
        checkOpen();
        return Objects.checkIndex(index, size);
    }

    private void checkStart(int from) {
        checkOpen();
        Objects.checkFromToIndex(from, size, size);
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("This column view is closed.");
        }
    }

    /** Finds the first validity bit that is set once XORed with {@code flip}. */
    private int find(int from, long flip) {
        long wanted = -1L << (from % Long.SIZE);
        for (int word = from / Long.SIZE; word <= size / Long.SIZE; word++) {
            long bits = (validityWord(word) ^ flip) & wanted;
            if (bits != 0) {
                return word * Long.SIZE + Long.numberOfTrailingZeros(bits);
            }
            wanted = -1L;
        }
        return size;
    }

    /** There must be one. */
    private int lastNull() {
        int word = size / Long.SIZE;
        while (word > 0 && validityWord(word) == -1L) {
            word--;
        }
        return word * Long.SIZE + Long.SIZE - 1 - Long.numberOfLeadingZeros(~validityWord(word));
    }

    /** Rows from the size on count as valid. The bitmap may end, and a mapping with it, before its last word does. */
    private long validityWord(int word) {
        long address = validityAddress + (long) word * Long.BYTES;
        if (word < size / Long.SIZE) {
            return RawMemory.getLong(address);
        }
        int rows = size % Long.SIZE;
        long bits = -1L << rows;
        for (int bit = 0; bit < rows; bit += Byte.SIZE) {
            bits |= Byte.toUnsignedLong(RawMemory.getByte(address + bit / Byte.SIZE)) << bit;
        }
        return bits;
    }
}
