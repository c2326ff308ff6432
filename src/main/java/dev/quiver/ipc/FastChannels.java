package dev.quiver.ipc;

import java.io.Closeable;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.channels.spi.AbstractInterruptibleChannel;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Channels over streams, for Arrow's readers and writers. They stand in for those of {@link Channels}, which move 8 KiB
 * at a time and call {@code available()} between steps.
 *
 * <p>Nothing is buffered: a read takes no more from the stream than its buffer has room for, and a write has reached the
 * stream when it returns. Closing the channel, or interrupting a thread that uses it, closes the stream.
 */
public final class FastChannels {
    /** Enough to make the cost of a call small, and little enough to stay in the second-level cache between copies. */
    private static final int STEP_BYTES = 128 << 10;

    private FastChannels() {}

    /** Returns a channel that reads {@code in}, and waits only while it has no byte to return. */
    public static ReadableByteChannel newChannel(InputStream in) {
        // A subclass may filter or count, so its file's channel would not do.
        return in.getClass() == FileInputStream.class ? ((FileInputStream) in).getChannel() : new Reading(in);
    }

    /** Returns a channel that writes to {@code out}. It does not flush. */
    public static WritableByteChannel newChannel(OutputStream out) {
        return out.getClass() == FileOutputStream.class ? ((FileOutputStream) out).getChannel() : new Writing(out);
    }

    /** Moves bytes through an array, one thread at a time. */
    private abstract static class Stepping extends AbstractInterruptibleChannel {
        /** Not a monitor, which would tie a virtual thread to its carrier while the stream blocks. */
        private final ReentrantLock lock = new ReentrantLock();

        private final Closeable stream;
        private byte[] step = {};

        Stepping(Closeable stream) {
            this.stream = stream;
        }

        abstract int move(ByteBuffer buffer, byte[] step) throws IOException;

        final int transfer(ByteBuffer buffer) throws IOException {
            if (!isOpen()) {
                throw new ClosedChannelException();
            }
            if (!buffer.hasRemaining()) {
                return 0;
            }
            int count = 0;
            lock.lock();
            try {
                // Programs open a channel for each small message too, so the array is only as large as needed.
                if (step.length < Math.min(buffer.remaining(), STEP_BYTES)) {
                    step = new byte[(int) Math.min(2L * buffer.remaining(), STEP_BYTES)];
                }
                begin();
                count = move(buffer, step);
                return count;
            } finally {
                lock.unlock();
                end(count > 0);
            }
        }

        @Override
        protected final void implCloseChannel() throws IOException {
            stream.close();
        }
    }

    private static final class Reading extends Stepping implements ReadableByteChannel {
        private final InputStream in;

        Reading(InputStream in) {
            super(in);
            this.in = in;
        }

        @Override
        public int read(ByteBuffer target) throws IOException {
            if (target.isReadOnly()) {
                throw new IllegalArgumentException("The buffer is read-only.");
            }
            return transfer(target);
        }

        @Override
        int move(ByteBuffer target, byte[] step) throws IOException {
            int count;
            // Some streams return 0 against their contract, which Arrow would take for the end.
            do {
                count = in.read(step, 0, Math.min(step.length, target.remaining()));
            } while (count == 0 && isOpen());
            target.put(step, 0, Math.max(0, count));
            return count;
        }
    }

    private static final class Writing extends Stepping implements WritableByteChannel {
        private final OutputStream out;

        Writing(OutputStream out) {
            super(out);
            this.out = out;
        }

        @Override
        public int write(ByteBuffer source) throws IOException {
            return transfer(source);
        }

        @Override
        int move(ByteBuffer source, byte[] step) throws IOException {
            int start = source.position();
            while (source.hasRemaining() && isOpen()) {
                int count = Math.min(step.length, source.remaining());
                source.get(step, 0, count);
                out.write(step, 0, count);
            }
            return source.position() - start;
        }
    }
}
