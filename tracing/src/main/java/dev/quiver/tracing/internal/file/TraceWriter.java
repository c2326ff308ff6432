package dev.quiver.tracing.internal.file;

import dev.quiver.spi.Hint;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.zip.CRC32C;

/** Encodes events as a trace. Not thread-safe. */
public final class TraceWriter implements Closeable {
    /** About a thousand events: few enough to lose in a crash, and enough to hide the cost of a system call. */
    private static final int BUFFER_BYTES = 4096;

    /** A thread record and an allocation: two tags, and six numbers of up to nine bytes. */
    private static final int LONGEST_EVENT_BYTES = 2 + 6 * 9;

    private final OutputStream out;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private final CRC32C checksum = new CRC32C();
    private int length;
    private int[] freeSlots = new int[16];
    private int freeSlotCount;
    private int slotCount;
    private long lastThread = -1;
    private long lastMicros;

    /** Writes the header at once, so that a program that dies early still leaves a trace. */
    public TraceWriter(OutputStream out) throws IOException {
        this.out = out;
        for (byte letter : TraceFormat.MAGIC) {
            put(letter);
        }
        putNumber(TraceFormat.VERSION);
        flush();
    }

    /**
     * Records an allocation, and returns the slot to give to {@link #written} and {@link #free}.
     *
     * @param askedBytes the size before Arrow's rounding
     * @param writtenBytes how much of it counts as written from the start
     */
    public int allocate(long thread, long micros, long sizeBytes, long askedBytes, long writtenBytes)
            throws IOException {
        int slot = freeSlotCount > 0 ? freeSlots[--freeSlotCount] : slotCount++;
        begin(TraceFormat.ALLOCATE, thread, micros, slot);
        putNumber(sizeBytes);
        putNumber(sizeBytes - askedBytes);
        putNumber(sizeBytes - writtenBytes);
        return slot;
    }

    /**
     * Records what the pool was told of the next allocation.
     *
     * @param replacedSlot of the buffer that could have grown into it; -1 for none
     */
    public void hint(Hint hint, int replacedSlot) throws IOException {
        makeRoom();
        put(TraceFormat.HINT);
        putNumber(TraceFormat.HINTS.indexOf(hint));
        putNumber(replacedSlot + 1L);
    }

    /** Records how much of an open buffer has been written by now. */
    public void written(int slot, long bytes) throws IOException {
        makeRoom();
        put(TraceFormat.WRITTEN);
        putNumber(slot);
        putNumber(bytes);
    }

    /** Records the end of the buffer in {@code slot}. */
    public void free(long thread, long micros, int slot) throws IOException {
        begin(TraceFormat.FREE, thread, micros, slot);
        if (freeSlotCount == freeSlots.length) {
            freeSlots = Arrays.copyOf(freeSlots, 2 * freeSlotCount);
        }
        freeSlots[freeSlotCount++] = slot;
    }

    /** Records a new peak of the imported and mapped bytes that are open at once. */
    public void foreignPeak(long bytes) throws IOException {
        makeRoom();
        put(TraceFormat.FOREIGN_PEAK);
        putNumber(bytes);
    }

    /** Hands the buffered events to the operating system, where they outlive the process. */
    public void flush() throws IOException {
        if (length > 0) {
            checksum.update(buffer, 0, length);
            out.write(buffer, 0, length);
            length = 0;
        }
    }

    /** Marks the trace as whole, and closes the stream. */
    @Override
    public void close() throws IOException {
        try (out) {
            flush();
            put(TraceFormat.END);
            putNumber(checksum.getValue());
            flush();
        }
    }

    private void begin(int tag, long thread, long micros, int slot) throws IOException {
        makeRoom();
        if (thread != lastThread) {
            put(TraceFormat.THREAD);
            putNumber(thread);
            lastThread = thread;
        }
        // Threads read the clock before they queue to write, so a time can arrive a little late.
        long elapsedMicros = Math.max(0, micros - lastMicros);
        lastMicros += elapsedMicros;
        put(tag);
        putNumber(elapsedMicros);
        putNumber(slot);
    }

    private void makeRoom() throws IOException {
        if (length > BUFFER_BYTES - LONGEST_EVENT_BYTES) {
            flush();
        }
    }

    private void putNumber(long value) {
        long rest = value;
        while (rest >= 0x80) {
            put((int) rest | 0x80);
            rest >>>= 7;
        }
        put((int) rest);
    }

    private void put(int value) {
        buffer[length++] = (byte) value;
    }
}
