package dev.quiver.ipc;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SelectableChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Reads a channel that cannot go back, and takes from it no byte beyond those asked for.
 *
 * <p>No size vouches for a body's stated length, so only delivery does: a buffer is at most {@link #GROWTH} times the
 * most that has arrived of any one body. Batches of a steady size thus go straight into their final buffers.
 */
final class ForwardSource implements Source {
    /** A body that outgrows its buffers is copied by a third, and needs a quarter more memory for a moment. */
    private static final int GROWTH = 4;

    /** What a body may have on its word alone. */
    private static final long TRUSTED_BYTES = 1 << 20;

    private static final int STEP_BYTES = 64 << 10;

    private final ReadableByteChannel channel;
    /** The start of the current message, up to the buffer's position, which may be read more than once. */
    private final ByteBuffer peeked = ByteBuffer.allocate(Signatures.HEAD_BYTES);

    private long peekedAt;
    private long consumed;
    private long mostDelivered;

    private ForwardSource(ReadableByteChannel channel) {
        this.channel = channel;
    }

    /** Takes over the channel, and closes it on failure. The file format is copied to where its footer can be read. */
    static Source over(ReadableByteChannel channel) throws IOException, Refusal {
        try {
            if (channel instanceof SelectableChannel selectable && !selectable.isBlocking()) {
                throw new Refusal("is a channel in non-blocking mode. Call configureBlocking(true) first.");
            }
            ForwardSource source = new ForwardSource(channel);
            source.peek(0, Long.BYTES);
            return FileLayout.mayStartWith(source.peeked.duplicate().flip()) ? source.spool() : source;
        } catch (Throwable e) {
            channel.close();
            throw e;
        }
    }

    private Source spool() throws IOException, Refusal {
        FileChannel file;
        try {
            file = FileChannel.open(Files.createTempFile("quiver", ".arrow"), READ, WRITE, DELETE_ON_CLOSE);
        } catch (FileSystemException e) {
            throw new Refusal(
                    "is in the file format, which needs a temporary file when it comes as a stream, and " + e.getFile()
                            + " cannot be made. Set java.io.tmpdir, or write it in the stream format.",
                    e);
        }
        try {
            ByteBuffer step = ByteBuffer.allocate(STEP_BYTES).put(peeked.flip());
            do {
                for (step.flip(); step.hasRemaining(); ) {
                    file.write(step);
                }
            } while (channel.read(step.clear()) >= 0);
        } catch (Throwable e) {
            file.close();
            throw e;
        }
        return new ChannelSource(file, channel);
    }

    @Override
    public long size() {
        return UNKNOWN_SIZE;
    }

    @Override
    public int peek(long position, int bytes) throws IOException, Refusal {
        if (position != peekedAt) {
            skipTo(position);
            peekedAt = position;
            peeked.clear();
        }
        if (bytes > peeked.position()) {
            fill(peeked.limit(bytes));
        }
        return Math.min(bytes, peeked.position());
    }

    @Override
    public void read(long position, ByteBuffer target) throws IOException, Refusal {
        if (position == peekedAt) {
            target.put(peeked.array(), 0, Math.min(peeked.position(), target.remaining()));
        }
        if (!fill(target)) {
            throw Refusal.truncated("it ends at byte " + consumed + ", inside the message at byte " + peekedAt);
        }
    }

    @Override
    public ArrowBuf copy(long position, long length, BufferAllocator allocator) throws IOException, Refusal {
        ArrowBuf body = allocator.getEmpty();
        try {
            for (long done = 0; done < length; ) {
                long capacity = capacityFor(length);
                ArrowBuf full = body;
                body = allocator.buffer(capacity);
                try (full) {
                    body.setBytes(0, full, 0, done);
                }
                read(position, body, done, capacity);
                done = capacity;
                mostDelivered = Math.max(mostDelivered, done);
            }
            return body;
        } catch (Throwable e) {
            body.close();
            throw e;
        }
    }

    /** Divides down from the length, so that the last buffer but one is as small as can be. */
    private long capacityFor(long length) {
        long capacity = length;
        while (capacity > Math.max(TRUSTED_BYTES, GROWTH * mostDelivered)) {
            capacity = (capacity - 1) / GROWTH + 1;
        }
        return capacity;
    }

    /** Drops what is left of a body that was not loaded. */
    private void skipTo(long position) throws IOException, Refusal {
        if (consumed == position) {
            return;
        }
        ByteBuffer step = ByteBuffer.allocate(STEP_BYTES);
        while (consumed != position) {
            read(consumed, step.clear().limit((int) Math.min(STEP_BYTES, position - consumed)));
        }
    }

    /** Returns false if the channel ends first. It counts as it goes, so the count holds after an exception. */
    private boolean fill(ByteBuffer target) throws IOException {
        while (target.hasRemaining()) {
            int count = channel.read(target);
            if (count < 0) {
                return false;
            }
            consumed += count;
        }
        return true;
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
