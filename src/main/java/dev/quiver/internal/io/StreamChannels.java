package dev.quiver.internal.io;

import static java.util.Objects.requireNonNull;

import dev.quiver.internal.os.JdkStreams;
import dev.quiver.internal.pool.Steps;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.Channel;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.channels.spi.AbstractInterruptibleChannel;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Stand-ins for the JDK's channels on streams, with larger steps. The program may hold the JDK's channel too, so that
 * stays the judge of whether the stream is open. Any other channel is returned as it is.
 */
public final class StreamChannels {
    /** The JDK's step, and so the most that one channel keeps. */
    private static final int SMALL_STEP_BYTES = 8 << 10;

    private StreamChannels() {}

    public static ReadableByteChannel reading(ReadableByteChannel jdks) {
        InputStream in = JdkStreams.streamOf(jdks);
        return in == null ? jdks : new Reading(in, jdks);
    }

    public static WritableByteChannel writing(WritableByteChannel jdks) {
        OutputStream out = JdkStreams.streamOf(jdks);
        return out == null ? jdks : new Writing(out, jdks);
    }

    /** Moves bytes for one thread at a time. */
    private abstract static class Stepping extends AbstractInterruptibleChannel {
        /** Not a monitor, which would tie a virtual thread to its carrier while the stream blocks. */
        private final ReentrantLock lock = new ReentrantLock();

        private final Channel jdks;
        private byte[] smallStep = {};

        Stepping(Channel jdks) {
            this.jdks = jdks;
        }

        abstract int move(ByteBuffer buffer, byte[] step) throws IOException;

        final void checkOpen() throws ClosedChannelException {
            if (!jdks.isOpen()) {
                throw new ClosedChannelException();
            }
        }

        /** @param stepBytes the most that the transfer could use */
        final int transfer(ByteBuffer buffer, int stepBytes) throws IOException {
            if (!buffer.hasRemaining()) {
                return 0;
            }
            byte[] large = stepBytes > SMALL_STEP_BYTES ? Steps.borrow() : null;
            lock.lock();
            try {
                if (large == null && smallStep.length < Math.min(stepBytes, SMALL_STEP_BYTES)) {
                    smallStep = new byte[Math.min(stepBytes, SMALL_STEP_BYTES)];
                }
                return move(buffer, large == null ? smallStep : large);
            } finally {
                lock.unlock();
                if (large != null) {
                    Steps.giveBack(large);
                }
            }
        }

        /** Ends a call of the stream that came after {@link #begin}. */
        final void finish(boolean completed) throws AsynchronousCloseException {
            end(completed);
            if (!completed && !jdks.isOpen()) {
                throw new AsynchronousCloseException();
            }
        }

        @Override
        protected final void implCloseChannel() throws IOException {
            jdks.close();
        }
    }

    private static final class Reading extends Stepping implements ReadableByteChannel {
        private final InputStream in;

        /** The stream would only copy from this, twice. */
        private final @Nullable FileChannel file;

        Reading(InputStream in, Channel jdks) {
            super(jdks);
            this.in = in;
            file = JdkStreams.fileOf(in);
        }

        @Override
        public int read(ByteBuffer target) throws IOException {
            checkOpen();
            if (target.isReadOnly()) {
                throw new IllegalArgumentException("The buffer is read-only.");
            }
            return transfer(target, readsFile(target) ? 0 : target.remaining());
        }

        @Override
        int move(ByteBuffer target, byte[] step) throws IOException {
            int count = 0;
            // Some streams return 0 against their contract, which Arrow would take for the end.
            while (count == 0) {
                try {
                    begin();
                    count = readsFile(target) ? requireNonNull(file).read(target) : readStep(target, step);
                } finally {
                    finish(count > 0);
                }
            }
            return count;
        }

        /** For a heap buffer the file would take a direct one of its whole size. */
        private boolean readsFile(ByteBuffer target) {
            return file != null && target.isDirect();
        }

        private int readStep(ByteBuffer target, byte[] step) throws IOException {
            int count = in.read(step, 0, Math.min(step.length, target.remaining()));
            target.put(step, 0, Math.max(0, count));
            return Math.max(-1, count);
        }
    }

    private static final class Writing extends Stepping implements WritableByteChannel {
        private final OutputStream out;

        Writing(OutputStream out, Channel jdks) {
            super(jdks);
            this.out = out;
        }

        @Override
        public int write(ByteBuffer source) throws IOException {
            checkOpen();
            return transfer(source, source.remaining());
        }

        @Override
        int move(ByteBuffer source, byte[] step) throws IOException {
            int total = source.remaining();
            while (source.hasRemaining()) {
                int count = Math.min(step.length, source.remaining());
                source.get(step, 0, count);
                try {
                    begin();
                    out.write(step, 0, count);
                } finally {
                    finish(true);
                }
            }
            return total;
        }
    }
}
