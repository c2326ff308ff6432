package dev.quiver.ipc;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** Reads a channel straight into Arrow's buffers. */
final class ChannelSource implements Source {
    private final SeekableByteChannel channel;
    private final Closeable origin;

    ChannelSource(SeekableByteChannel channel) {
        this(channel, channel);
    }

    /** Reads a copy of {@code origin}, and closes both in the end. */
    ChannelSource(SeekableByteChannel channel, Closeable origin) {
        this.channel = channel;
        this.origin = origin;
    }

    @Override
    public long size() throws IOException {
        return channel.size();
    }

    @Override
    public void read(long position, ByteBuffer target) throws IOException, Refusal {
        while (target.hasRemaining()) {
            // A file takes the position with the read, which saves a system call.
            int count = channel instanceof FileChannel file
                    ? file.read(target, position)
                    : channel.position(position).read(target);
            if (count < 0) {
                throw Refusal.truncated("it shrank while it was being read");
            }
            position += count;
        }
    }

    @Override
    public ArrowBuf copy(long position, long length, BufferAllocator allocator) throws IOException, Refusal {
        ArrowBuf body = allocator.buffer(length);
        try {
            read(position, body, 0, length);
            return body;
        } catch (Throwable e) {
            body.close();
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        try (origin) {
            channel.close();
        }
    }
}
