package dev.quiver.bench.job.data;

import dev.quiver.ipc.ArrowFiles;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowReader;

/** What turns the file's bytes into vectors. The order in which it frees and allocates matters to most allocators. */
public enum Deserializer {
    /** {@code ArrowFiles.open}, which frees a batch before it allocates the next. */
    QUIVER,
    /** Arrow's own readers, which allocate the next batch while the last is live. */
    ARROW;

    public ArrowReader open(SeekableByteChannel channel, BufferAllocator allocator) throws IOException {
        return this == QUIVER ? ArrowFiles.open(channel, allocator) : new ArrowFileReader(channel, allocator);
    }
}
