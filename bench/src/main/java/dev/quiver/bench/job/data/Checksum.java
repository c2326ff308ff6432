package dev.quiver.bench.job.data;

import dev.quiver.internal.os.RawMemory;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;

/**
 * Reads every byte that vectors of any type use, at the speed of memory. Spare capacity is left out, so the result
 * depends on the data alone: not on the allocator, nor on whether the file was copied or mapped.
 */
public final class Checksum {
    /** Odd, so that multiplying loses nothing; it makes the order of buffers and batches count. */
    private static final long MIX = 0x9E3779B97F4A7C15L;

    private static final int LINE_BYTES = 64;

    /** Parts of a buffer that are summed side by side. One alone stalls at each page, where prefetching stops. */
    private static final int STREAMS = 8;

    private Checksum() {}

    /** Returns {@code checksum} extended by a vector and its children. */
    public static long add(long checksum, FieldVector vector) {
        return add(checksum, vector, buffer -> sum(buffer, buffer.writerIndex()));
    }

    /** The same, with another hash of each buffer. */
    public static long add(long checksum, FieldVector vector, ToLongFunction<ArrowBuf> hash) {
        checksum = mix(checksum, vector.getValueCount());
        if (vector.getValueCount() == 0) {
            return checksum;
        }
        for (ArrowBuf buffer : vector.getFieldBuffers()) {
            checksum = mix(checksum, hash.applyAsLong(buffer));
        }
        for (FieldVector child : vector.getChildrenFromFields()) {
            checksum = add(checksum, child, hash);
        }
        return checksum;
    }

    public static long mix(long checksum, long value) {
        return checksum * MIX + value;
    }

    /** Adds up the first {@code length} bytes of {@code buffer} as longs, and any last few as bytes. */
    public static long sum(ArrowBuf buffer, long length) {
        Objects.checkFromIndexSize(0, length, buffer.capacity());
        long start = buffer.memoryAddress();
        // An odd number of cache lines apart, the streams do not compete for the same sets of the cache.
        long streamBytes = Math.max(0, (length / STREAMS / LINE_BYTES - 1) | 1) * LINE_BYTES;
        long sum = 0;
        for (long at = start; at < start + streamBytes; at += LINE_BYTES) {
            for (int stream = 0; stream < STREAMS; stream++) {
                sum += line(at + stream * streamBytes);
            }
        }
        long done = STREAMS * streamBytes;
        for (; done + Long.BYTES <= length; done += Long.BYTES) {
            sum += RawMemory.getLong(start + done);
        }
        for (; done < length; done++) {
            sum += RawMemory.getByte(start + done);
        }
        return sum;
    }

    private static long line(long address) {
        return (pair(address) + pair(address + 16)) + (pair(address + 32) + pair(address + 48));
    }

    private static long pair(long address) {
        return RawMemory.getLong(address) + RawMemory.getLong(address + Long.BYTES);
    }
}
