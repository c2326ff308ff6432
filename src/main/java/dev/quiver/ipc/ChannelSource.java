package dev.quiver.ipc;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** Reads a channel straight into Arrow's buffers. */
final class ChannelSource implements Source {
    /** A ByteBuffer ends below 2 GiB, and a body need not. */
    private static final int READ_BYTES = 1 << 30;

    private final SeekableByteChannel channel;

    ChannelSource(SeekableByteChannel channel) {
        this.channel = channel;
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
            for (long done = 0; done < length; done += READ_BYTES) {
                read(position + done, body.nioBuffer(done, (int) Math.min(READ_BYTES, length - done)));
            }
            return body;
        } catch (Throwable e) {
            body.close();
            throw e;
        }
    }

    @Override
    public ArrowBuf view(long position, long length, BufferAllocator allocator) throws IOException, Refusal {
        return copy(position, length, allocator);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
