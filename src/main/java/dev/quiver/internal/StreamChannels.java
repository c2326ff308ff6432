package dev.quiver.internal;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.channels.spi.AbstractInterruptibleChannel;
import java.util.concurrent.locks.ReentrantLock;

/** The channels of {@code FastChannels}, and of the agent. Closing one closes its {@code owner}. */
public final class StreamChannels {
    /** Enough to make the cost of a call small, and little enough to stay in the second-level cache between copies. */
    private static final int STEP_BYTES = 128 << 10;

    private StreamChannels() {}

    public static ReadableByteChannel reading(InputStream in, Closeable owner) {
        return new Reading(in, owner);
    }

    public static WritableByteChannel writing(OutputStream out, Closeable owner) {
        return new Writing(out, owner);
    }

    /** Moves bytes through an array, one thread at a time. */
    private abstract static class Stepping extends AbstractInterruptibleChannel {
        /** Not a monitor, which would tie a virtual thread to its carrier while the stream blocks. */
        private final ReentrantLock lock = new ReentrantLock();

        private final Closeable owner;
        private byte[] step = {};

        Stepping(Closeable owner) {
            this.owner = owner;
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
            owner.close();
        }
    }

    private static final class Reading extends Stepping implements ReadableByteChannel {
        private final InputStream in;

        Reading(InputStream in, Closeable owner) {
            super(owner);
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

        Writing(OutputStream out, Closeable owner) {
            super(owner);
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
