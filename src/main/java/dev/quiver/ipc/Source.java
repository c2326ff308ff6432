package dev.quiver.ipc;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** Where the bytes come from: all that differs between copying and mapping. Callers check ranges against the size. */
interface Source extends Closeable {
    /** The size of a source that is read once, forwards, and refuses a range only when it fails to arrive. */
    long UNKNOWN_SIZE = Long.MAX_VALUE;

    long size() throws IOException;

    /**
     * Where the size is unknown, returns how many of the first few bytes of a message exist, and keeps them to be read.
     */
    default int peek(long position, int bytes) throws IOException, Refusal {
        return bytes;
    }

    /** Fills what remains of {@code target}. */
    void read(long position, ByteBuffer target) throws IOException, Refusal;

    /** Fills {@code body}, which lies at {@code position}, from {@code start} up to {@code end}. */
    default void read(long position, ArrowBuf body, long start, long end) throws IOException, Refusal {
        // A ByteBuffer ends below 2 GiB, and a body need not.
        int step = 1 << 30;
        for (long done = start; done < end; done += step) {
            read(position + done, body.nioBuffer(done, (int) Math.min(step, end - done)));
        }
    }

    /** Returns the range in the allocator's own memory, which native code may read safely. */
    ArrowBuf copy(long position, long length, BufferAllocator allocator) throws IOException, Refusal;

    /** Returns the range in the cheapest way. Writing to it never changes the source. */
    default ArrowBuf view(long position, long length, BufferAllocator allocator) throws IOException, Refusal {
        return copy(position, length, allocator);
    }
}
