package dev.quiver.tracing.internal;

import static java.util.Objects.requireNonNull;

import dev.quiver.agent.patch.Watch;
import dev.quiver.internal.Intent;
import dev.quiver.internal.PoolManager;
import dev.quiver.internal.diagnostics.Words;
import dev.quiver.internal.os.Daemons;
import dev.quiver.internal.os.PageMap;
import dev.quiver.spi.Hint;
import dev.quiver.tracing.internal.file.TraceWriter;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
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

    /**
     * What has been written matters most just before memory is freed. So the open buffers are looked at before a free, once this
     * part of their bytes has been allocated or freed since the last such look. That bounds both the cost and the error of a peak.
     */
    private static final int LOOKS_PER_TURNOVER = 16;

    /** Two runs of a JVM differ by as much. */
    private static final long LEAST_TURNOVER_BYTES = 8 << 20;

    /** They are also looked at by the clock, for a program that is killed, with pauses this many times as long as a look. */
    private static final int PAUSE_PER_LOOK = 20;

    private final @Nullable PageMap pages = PageMap.open();

    /** The open buffers that are not known to be written whole. */
    private final Set<Buffer> unfilled = new LinkedHashSet<>();

    /** Those that are large enough to be worth growing in place, by their address. */
    private final Map<Long, Buffer> growable = new HashMap<>();

    private final long startNanos = System.nanoTime();
    private final Path file;
    private final OutputStream out;

    /** Null once the recording has ended. */
    private volatile @Nullable TraceWriter writer;

    private long eventCount;
    private long openBytes;
    private long turnoverBytes;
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
            Daemons.start("quiver-trace-flush", recorder::flushUntilEnd);
            return recorder;
        } catch (IOException e) {
            Output.say("nothing is recorded (" + e + "). Point quiver.trace.dir at another folder.");
            return null;
        }
    }

    @Override
    public @Nullable Watch begin(@Nullable BufferAllocator allocator, long bytes) {
        Intent intent = allocator == null ? null : Intent.of(allocator);
        if (intent == null) {
            return begin(bytes, null, 0);
        }
        PoolManager replaced = intent.replaced();
        return begin(bytes, intent.hint(), replaced == null ? 0 : replaced.memoryAddress());
    }

    /** @param replacedAddress of the buffer that could have grown into this one, or 0 */
    @Nullable
    Watch begin(long bytes, @Nullable Hint hint, long replacedAddress) {
        return writer == null ? null : new Buffer(bytes, AskedSizes.of(bytes), hint, replacedAddress);
    }

    /** No allocator could replay a buffer that none made, so only their peak is recorded. */
    Watch foreign(long bytes) {
        return new Watch() {
            @Override
            public void allocated(long address, @Nullable AllocationManager manager) {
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
            try (pages) {
                for (Buffer buffer : unfilled) {
                    buffer.recordTotal(open);
                }
                open.close();
                writer = null;
                unfilled.clear();
                Output.say("recorded " + Words.count(eventCount, "event") + " in " + file);
            } catch (IOException e) {
                stop(e);
            }
        }
    }

    private long micros() {
        return (System.nanoTime() - startNanos) / 1000;
    }

    private synchronized void allocate(long micros, Buffer buffer, long address) {
        TraceWriter open = writer;
        if (open == null) {
            return;
        }
        try {
            eventCount++;
            openBytes += buffer.bytes;
            turnoverBytes += buffer.bytes;
            if (pages != null && WriteProbes.suit(buffer.bytes)) {
                buffer.address = address;
                buffer.probes = new WriteProbes(buffer.address, buffer.bytes, pages);
                growable.put(buffer.address, buffer);
            }
            if (buffer.hint != null) {
                Buffer replaced = growable.get(buffer.replacedAddress);
                open.hint(buffer.hint, replaced == null ? -1 : replaced.slot);
            }
            buffer.slot = open.allocate(
                    Thread.currentThread().getId(),
                    micros,
                    buffer.bytes,
                    buffer.askedBytes,
                    buffer.probes == null ? buffer.askedBytes : buffer.probes.writtenBytes());
            if (buffer.probes != null) {
                unfilled.add(buffer);
            }
        } catch (IOException e) {
            stop(e);
        }
    }

    private synchronized void free(long micros, Buffer buffer) {
        TraceWriter open = writer;
        if (open == null) {
            return;
        }
        try {
            eventCount++;
            turnoverBytes += buffer.bytes;
            if (buffer.probes != null) {
                growable.remove(buffer.address);
                if (unfilled.remove(buffer)) {
                    buffer.recordTotal(open);
                }
            }
            if (turnoverBytes >= Math.max(LEAST_TURNOVER_BYTES, openBytes / LOOKS_PER_TURNOVER)) {
                turnoverBytes = 0;
                lookAtUnfilled(open);
            }
            openBytes -= buffer.bytes;
            open.free(Thread.currentThread().getId(), micros, buffer.slot);
        } catch (IOException e) {
            stop(e);
        }
    }

    private void lookAtUnfilled(TraceWriter open) throws IOException {
        for (Iterator<Buffer> buffers = unfilled.iterator(); buffers.hasNext(); ) {
            Buffer buffer = buffers.next();
            WriteProbes probes = requireNonNull(buffer.probes);
            if (probes.advance()) {
                open.written(buffer.slot, probes.writtenBytes());
            }
            if (probes.isWhole()) {
                buffers.remove();
            }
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
            long lookNanos = System.nanoTime();
            for (TraceWriter open = writer; open != null; open = writer) {
                long nowNanos = System.nanoTime();
                if (nowNanos - lookNanos >= 0) {
                    lookAtUnfilled(open);
                    lookNanos = nowNanos + PAUSE_PER_LOOK * (System.nanoTime() - nowNanos);
                }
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
        unfilled.clear();
        try (pages) {
            out.close();
        } catch (IOException e) {
            cause.addSuppressed(e);
        }
        Output.say("recording stopped, because " + file + " cannot be written (" + cause.getMessage()
                + "). The program goes on, and the trace opens up to this point.");
    }

    private final class Buffer implements Watch {
        final long bytes;
        final long askedBytes;
        final @Nullable Hint hint;
        final long replacedAddress;
        long address;
        int slot;

        @Nullable
        WriteProbes probes;

        Buffer(long bytes, long askedBytes, @Nullable Hint hint, long replacedAddress) {
            this.hint = hint;
            this.replacedAddress = replacedAddress;
            this.bytes = bytes;
            this.askedBytes = askedBytes;
        }

        @Override
        public void allocated(long address, @Nullable AllocationManager manager) {
            allocate(micros(), this, address);
        }

        @Override
        public void released() {
            free(micros(), this);
        }

        void recordTotal(TraceWriter open) throws IOException {
            long total = requireNonNull(probes).total();
            if (total > probes.writtenBytes()) {
                open.written(slot, total);
            }
        }
    }
}
