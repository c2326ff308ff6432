package dev.quiver.internal.os;

import java.util.Objects;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;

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
            return MemoryUtil.getInt(address + index * Integer.BYTES);
        }
        if (widthBytes == Long.BYTES) {
            return MemoryUtil.getLong(address + index * Long.BYTES);
        }
        return widthBytes == Short.BYTES
                ? MemoryUtil.getShort(address + index * Short.BYTES)
                : MemoryUtil.getByte(address + index);
    }

    /** Returns the int at {@code address} with no check at all: the baseline that benchmarks measure against. */
    public static int unchecked(long address) {
        return MemoryUtil.getInt(address);
    }

    /** Adds up the first {@code length} bytes of {@code buffer} as longs, and any last few as bytes. */
    public static long sum(ArrowBuf buffer, long length) {
        Objects.checkFromIndexSize(0, length, buffer.capacity());
        long at = buffer.memoryAddress();
        long end = at + length;
        // Four sums, so that no addition waits for the one before.
        long a = 0;
        long b = 0;
        long c = 0;
        long d = 0;
        for (; at + 64 <= end; at += 64) {
            a += MemoryUtil.getLong(at) + MemoryUtil.getLong(at + 32);
            b += MemoryUtil.getLong(at + 8) + MemoryUtil.getLong(at + 40);
            c += MemoryUtil.getLong(at + 16) + MemoryUtil.getLong(at + 48);
            d += MemoryUtil.getLong(at + 24) + MemoryUtil.getLong(at + 56);
        }
        for (; at + Long.BYTES <= end; at += Long.BYTES) {
            a += MemoryUtil.getLong(at);
        }
        for (; at < end; at++) {
            a += MemoryUtil.getByte(at);
        }
        return a + b + c + d;
    }
}
