package dev.quiver.internal.arrow;

import dev.quiver.internal.os.RawMemory;
import java.util.Objects;
import org.apache.arrow.memory.ArrowBuf;

/**
 * A buffer read as signed integers of one width, for scans that keep the buffer alive meanwhile. Indices are checked;
 * the reference count is not, which is what makes {@link ArrowBuf#getInt} ten times slower.
 */
public final class Integers {
    private final long address;
    private final int widthBytes;
    private final long count;

    /** Reads {@code buffer} as integers of 1, 2, 4 or 8 bytes. */
    public Integers(ArrowBuf buffer, int widthBytes) {
        this.address = buffer.memoryAddress();
        this.widthBytes = widthBytes;
        this.count = buffer.capacity() >> Integer.numberOfTrailingZeros(widthBytes);
    }

    /** Returns the integer at {@code index}. */
    public long get(long index) {
        Objects.checkIndex(index, count);
        if (widthBytes == Integer.BYTES) {
            return RawMemory.getInt(address + index * Integer.BYTES);
        }
        if (widthBytes == Long.BYTES) {
            return RawMemory.getLong(address + index * Long.BYTES);
        }
        return widthBytes == Short.BYTES
                ? RawMemory.getShort(address + index * Short.BYTES)
                : RawMemory.getByte(address + index);
    }
}
