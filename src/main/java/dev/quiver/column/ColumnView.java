package dev.quiver.column;

import java.util.Arrays;
import java.util.Objects;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;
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
        hasNulls = find(0, -1L) < size;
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
        return hasNulls && (MemoryUtil.getByte(validityAddress + (index >>> 3)) & (1 << (index & 7))) == 0;
    }

    /** Returns the first null row at or after {@code from}, or {@link #size} if there is none. It tests 64 at a time. */
    public final int nextNull(int from) {
        checkStart(from);
        return hasNulls ? find(from, -1L) : size;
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
        int wholeWords = size / Long.SIZE;
        long wanted = -1L << (from % Long.SIZE);
        for (int word = from / Long.SIZE; word < wholeWords; word++) {
            long bits = (MemoryUtil.getLong(validityAddress + (long) word * Long.BYTES) ^ flip) & wanted;
            if (bits != 0) {
                return word * Long.SIZE + Long.numberOfTrailingZeros(bits);
            }
            wanted = -1L;
        }
        int rest = size % Long.SIZE;
        // The bitmap may end, and a mapping with it, before its last word does.
        long last = 0;
        for (int bit = 0; bit < rest; bit += Byte.SIZE) {
            long address = validityAddress + (long) wholeWords * Long.BYTES + bit / Byte.SIZE;
            last |= Byte.toUnsignedLong(MemoryUtil.getByte(address)) << bit;
        }
        return wholeWords * Long.SIZE + Math.min(rest, Long.numberOfTrailingZeros((last ^ flip) & wanted));
    }
}
