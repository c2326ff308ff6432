package dev.quiver.ipc;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** Where the bytes come from: all that differs between copying and mapping. Callers check ranges first. */
interface Source extends Closeable {
    long size() throws IOException;

    /** Fills what remains of {@code target}. */
    void read(long position, ByteBuffer target) throws IOException, Refusal;

    /** Returns the range in the allocator's own memory, which native code may read safely. */
    ArrowBuf copy(long position, long length, BufferAllocator allocator) throws IOException, Refusal;

    /** Returns the range in the cheapest way. Writing to it never changes the source. */
    ArrowBuf view(long position, long length, BufferAllocator allocator) throws IOException, Refusal;
}
