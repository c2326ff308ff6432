package dev.quiver.bench.job.data;

import dev.quiver.ipc.ArrowFiles;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;

/** What turns the file's bytes into vectors. The order in which it frees and allocates matters to most allocators. */
public enum Deserializer {
    /** {@code ArrowFiles.open}, which frees a batch before it allocates the next. */
    QUIVER,
    /** Arrow's own readers, which allocate the next batch while the last is live. */
    ARROW;

    public ArrowReader open(
            SeekableByteChannel channel, boolean stream, BufferAllocator allocator, CompressionCodec.Factory codecs)
            throws IOException {
        if (this == QUIVER) {
            return ArrowFiles.open(channel, allocator);
        }
        return stream
                ? new ArrowStreamReader(channel, allocator, codecs)
                : new ArrowFileReader(channel, allocator, codecs);
    }
}
