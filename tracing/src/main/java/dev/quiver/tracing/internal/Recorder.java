package dev.quiver.tracing.internal;

import dev.quiver.internal.Words;
import dev.quiver.tracing.internal.file.TraceWriter;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * The {@code record} tracer. One lock puts the events in the order that a replay follows, and the thread that fills
 * the small buffer writes it, so no queue can grow. The first error ends the recording and nothing else.
 */
final class Recorder implements Watcher {
    /** A killed program loses the events of at most this long. */
    private static final long FLUSH_MILLIS = 50;

    private final long startNanos = System.nanoTime();
    private final Path file;
    private final OutputStream out;

    /** Null once the recording has ended. */
    private volatile @Nullable TraceWriter writer;

    private long eventCount;
    private long foreignBytes;
    private long peakForeignBytes;

    Recorder(Path file, OutputStream out) {
        this.file = file;
        this.out = out;
        try {
            writer = new TraceWriter(out);
        } catch (IOException e) {
            stop(e);
        }
    }

    /** Null, after a message, if the file cannot be made. */
    static @Nullable Recorder start(Path directory) {
        try {
            Path file = Output.createFile(directory, ".qtrace").toAbsolutePath();
            // Not a channel, which would close when one of the program's threads is interrupted.
            Recorder recorder = new Recorder(file, new FileOutputStream(file.toFile()));
            Thread flusher = new Thread(recorder::flushUntilEnd, "quiver-trace-flush");
            flusher.setDaemon(true);
            flusher.start();
            return recorder;
        } catch (IOException e) {
            Output.say("nothing is recorded (" + e + "). Point quiver.trace.dir at another folder.");
            return null;
        }
    }

    @Override
    public @Nullable Watch begin(BufferAllocator allocator, long bytes) {
        if (writer == null) {
            return null;
        }
        return new Watch() {
            private int slot;

            @Override
            public void allocated(AllocationManager manager) {
                slot = allocate(micros(), bytes);
            }

            @Override
            public void released() {
                free(micros(), slot);
            }
        };
    }

    /** No allocator could replay a buffer that none made, so only their peak is recorded. */
    Watch foreign(long bytes) {
        return new Watch() {
            @Override
            public void allocated(AllocationManager manager) {
                addForeign(bytes);
            }

            @Override
            public void released() {
                addForeign(-bytes);
            }
        };
    }

    synchronized void close() {
        TraceWriter open = writer;
        if (open != null) {
            try {
                open.close();
                writer = null;
                Output.say("recorded " + Words.count(eventCount, "event") + " in " + file);
            } catch (IOException e) {
                stop(e);
            }
        }
    }

    private long micros() {
        return (System.nanoTime() - startNanos) / 1000;
    }

    private synchronized int allocate(long micros, long bytes) {
        TraceWriter open = writer;
        try {
            eventCount++;
            return open == null ? 0 : open.allocate(Thread.currentThread().getId(), micros, bytes);
        } catch (IOException e) {
            stop(e);
            return 0;
        }
    }

    private synchronized void free(long micros, int slot) {
        TraceWriter open = writer;
        try {
            eventCount++;
            if (open != null) {
                open.free(Thread.currentThread().getId(), micros, slot);
            }
        } catch (IOException e) {
            stop(e);
        }
    }

    private synchronized void addForeign(long bytes) {
        TraceWriter open = writer;
        foreignBytes += bytes;
        try {
            if (open != null && foreignBytes > peakForeignBytes) {
                peakForeignBytes = foreignBytes;
                open.foreignPeak(peakForeignBytes);
            }
        } catch (IOException e) {
            stop(e);
        }
    }

    private synchronized void flushUntilEnd() {
        try {
            for (TraceWriter open = writer; open != null; open = writer) {
                open.flush();
                wait(FLUSH_MILLIS);
            }
        } catch (IOException e) {
            stop(e);
        } catch (InterruptedException e) {
            // A container that stops stray threads costs only the timely flush.
            Thread.currentThread().interrupt();
        }
    }

    private void stop(IOException cause) {
        writer = null;
        try {
            out.close();
        } catch (IOException e) {
            cause.addSuppressed(e);
        }
        Output.say("recording stopped, because " + file + " cannot be written (" + cause.getMessage()
                + "). The program goes on, and the trace opens up to this point.");
    }
}
