package dev.quiver.bench.job.data;

import dev.quiver.internal.arrow.Integers;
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

    private Checksum() {}

    /** Returns {@code checksum} extended by a vector and its children. */
    public static long add(long checksum, FieldVector vector) {
        return add(checksum, vector, buffer -> Integers.sum(buffer, buffer.writerIndex()));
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
}
