package dev.quiver.bench.replay.pattern;

import dev.quiver.internal.arrow.ArrowInternals;
import dev.quiver.spi.Hint;
import dev.quiver.tracing.internal.file.TraceWriter;
import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.arrow.memory.rounding.RoundingPolicy;

/** What a pattern allocates from. It writes a trace, with Arrow's rounding, and gives the same random numbers each time. */
final class Script {
    static final long KIB = 1 << 10;
    static final long MIB = 1 << 20;

    /** Recorded time passes as if memory were written at 4 GB/s. */
    private static final long BYTES_PER_MICRO = 4000;

    /** A way of using memory. What it does not free stays open at the end. */
    interface Pattern {
        void play(Script script) throws IOException;
    }

    record Buffer(int slot, long capacity) {}

    final Random random = new Random(1);
    private final TraceWriter writer;
    private final RoundingPolicy rounding = ArrowInternals.arrowRounding();
    private int thread;
    private long workBytes;

    Script(TraceWriter writer) {
        this.writer = writer;
    }

    /** The events that follow are that thread's. */
    Script on(int next) {
        thread = next;
        return this;
    }

    Buffer filled(long bytes) throws IOException {
        return allocate(bytes, bytes);
    }

    /** The data of a new text vector. */
    Buffer sparse(long bytes, long writtenBytes) throws IOException {
        writer.hint(Hint.SPARSE, -1);
        return allocate(bytes, writtenBytes);
    }

    /** Doubles such data, once it is full. */
    Buffer doubled(Buffer full) throws IOException {
        writer.hint(Hint.GROWING_SPARSE, full.slot);
        Buffer larger = allocate(2 * full.capacity, full.capacity);
        free(full);
        return larger;
    }

    private Buffer allocate(long bytes, long writtenBytes) throws IOException {
        long capacity = rounding.getRoundedSize(bytes);
        workBytes += writtenBytes;
        return new Buffer(writer.allocate(thread, micros(), capacity, bytes, writtenBytes), capacity);
    }

    /** Fills a buffer from its start up to there. */
    void write(Buffer buffer, long bytes) throws IOException {
        writer.written(buffer.slot, bytes);
    }

    void free(Buffer buffer) throws IOException {
        writer.free(thread, micros(), buffer.slot);
    }

    void free(Collection<Buffer> buffers) throws IOException {
        for (Buffer buffer : buffers) {
            free(buffer);
        }
        buffers.clear();
    }

    /** Frees any one of them. */
    long freeOne(List<Buffer> buffers) throws IOException {
        Collections.swap(buffers, random.nextInt(buffers.size()), buffers.size() - 1);
        Buffer buffer = buffers.remove(buffers.size() - 1);
        free(buffer);
        return buffer.capacity;
    }

    /** With every order of magnitude as likely as the next. */
    long size(long leastBytes, long mostBytes) {
        return Math.round(leastBytes * Math.pow((double) mostBytes / leastBytes, random.nextDouble()));
    }

    private long micros() {
        return workBytes / BYTES_PER_MICRO;
    }
}
