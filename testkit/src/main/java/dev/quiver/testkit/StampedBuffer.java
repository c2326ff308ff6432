package dev.quiver.testkit;

import static org.junit.jupiter.api.Assertions.fail;

import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** A buffer marked all along with its own stamp, which a buffer that overlaps it would destroy. */
record StampedBuffer(ArrowBuf buffer, long stamp) {
    /** Small buffers are marked in every cache line, and large ones in every page. */
    private static final long DENSE_BYTES = 64 << 10;

    static StampedBuffer allocate(BufferAllocator allocator, long bytes, long stamp) {
        StampedBuffer stamped = new StampedBuffer(allocator.buffer(bytes), stamp);
        long capacity = stamped.buffer.capacity();
        for (long at = 0; at < capacity; at = stamped.next(at)) {
            stamped.buffer.setByte(at, stamped.mark(at));
        }
        return stamped;
    }

    void check() {
        for (long at = 0; at < buffer.capacity(); at = next(at)) {
            if (buffer.getByte(at) != mark(at)) {
                fail("Byte " + at + " of a live buffer of " + buffer.capacity() + " bytes was overwritten");
            }
        }
    }

    void checkAndClose() {
        check();
        buffer.close();
    }

    private long next(long at) {
        long last = buffer.capacity() - 1;
        return at == last ? last + 1 : Math.min(last, at + (last < DENSE_BYTES ? 64 : 4096));
    }

    private byte mark(long at) {
        return (byte) (((stamp * 0x9E3779B97F4A7C15L + at) * 0xBF58476D1CE4E5B9L) >>> 56);
    }
}
