package dev.quiver.tracing.internal.file;

import dev.quiver.spi.Hint;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over the events of a trace. It checks each event against those before it, so a caller never sees a free
 * without its allocation. It keeps eight bytes for each slot, and nothing for each event. Not thread-safe.
 */
public final class TraceReader implements Closeable {
    /** The sizes of this many open buffers take 64 MiB, which leaves room to grow the table in a 256 MiB heap. */
    public static final int MAX_OPEN_BUFFERS = 1 << 23;

    /** What happened to a buffer. */
    public enum Event {
        ALLOCATE,
        WRITE,
        FREE
    }

    private final String name;
    private final InputStream stream;
    private final TraceInput input;
    private long[] sizeBySlot = new long[16];
    private int slotCount;
    private boolean ended;
    private boolean cutShort;

    private Event event = Event.ALLOCATE;
    private long thread = -1;
    private long micros;
    private int slot;
    private long sizeBytes;
    private long askedBytes;
    private long writtenBytes;
    private @Nullable Hint hint;
    private int replacedSlot;
    private long liveBytes;
    private long version;
    private long foreignPeakBytes;

    TraceReader(String name, InputStream stream) throws IOException {
        this.name = name;
        this.stream = stream;
        this.input = new TraceInput(stream);
        readHeader();
    }

    /** Opens {@code file}, or throws {@link TraceFormatException} if it is not a trace that this version reads. */
    public static TraceReader open(Path file) throws IOException {
        InputStream stream = Files.newInputStream(file);
        try {
            return new TraceReader(file.toString(), stream);
        } catch (IOException e) {
            stream.close();
            throw e;
        }
    }

    /** Moves to the next whole event, and says whether there was one. */
    public boolean next() throws IOException {
        hint = null;
        replacedSlot = -1;
        try {
            while (!ended) {
                int tag = input.nextByte();
                switch (tag) {
                    case TraceFormat.ALLOCATE, TraceFormat.FREE -> {
                        readEvent(tag == TraceFormat.ALLOCATE);
                        return true;
                    }
                    case TraceFormat.WRITTEN -> {
                        readWritten();
                        return true;
                    }
                    case TraceFormat.HINT -> readHint();
                    case TraceFormat.THREAD -> thread = number();
                    case TraceFormat.FOREIGN_PEAK -> {
                        require(version > 1, "an unknown record");
                        foreignPeakBytes = number();
                    }
                    case TraceFormat.END -> readEnd();
                    default -> require(false, "an unknown record");
                }
            }
        } catch (EOFException e) {
            ended = true;
            cutShort = true;
        }
        return false;
    }

    public Event event() {
        return event;
    }

    /** Versions 1 and 2 lack what was asked for and written, and give the whole size for both. */
    public long version() {
        return version;
    }

    /** The Java id of the thread of the last allocation or free. */
    public long thread() {
        return thread;
    }

    /** The time of the event, from the start of the recording. */
    public long micros() {
        return micros;
    }

    /** Names the buffer among those that are open. It is at most one more than any slot before it. */
    public int slot() {
        return slot;
    }

    /** The size of the buffer, after Arrow's rounding. */
    public long sizeBytes() {
        return sizeBytes;
    }

    /** Of an allocation: the size before that rounding. */
    public long askedBytes() {
        return askedBytes;
    }

    /** Of an allocation or a write: how much of the buffer has been written so far. */
    public long writtenBytes() {
        return writtenBytes;
    }

    /** Of an allocation: what the pool was told of it. Versions 1 to 3 do not say. */
    public @Nullable Hint hint() {
        return hint;
    }

    /** Of an allocation: the open buffer that could have grown into it; -1 for none. */
    public int replacedSlot() {
        return replacedSlot;
    }

    /** The total size of the buffers open after the event. */
    public long liveBytes() {
        return liveBytes;
    }

    /** The most imported and mapped memory that has been open so far. Version 1 does not say, which gives 0. */
    public long foreignPeakBytes() {
        return foreignPeakBytes;
    }

    /** Once {@link #next} has returned false: whether the trace lacked its end mark. */
    public boolean wasCutShort() {
        return cutShort;
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }

    private void readHeader() throws IOException {
        String advice = " Record one with: quiver run --trace record -- COMMAND";
        if (!input.hasMore()) {
            throw new TraceFormatException(name + " is empty, not a Quiver trace." + advice);
        }
        try {
            for (byte letter : TraceFormat.MAGIC) {
                if (input.nextByte() != letter) {
                    throw new TraceFormatException(name + " is not a Quiver trace." + advice);
                }
            }
            version = number();
            if (version > TraceFormat.VERSION) {
                throw new TraceFormatException(name + " is a trace of version " + version + ", newer than version "
                        + TraceFormat.VERSION + " that this Quiver reads. Upgrade Quiver to read it.");
            }
            require(version > 0, "a version of zero");
        } catch (EOFException e) {
            throw new TraceFormatException(name + " is cut short inside its header, so it holds no events." + advice);
        }
    }

    private void readEvent(boolean allocates) throws IOException {
        long time = micros + number();
        long slotNumber = number();
        require(time >= 0, "a time out of range");
        require(thread >= 0, "an event on no thread");
        boolean open = isOpen(slotNumber);
        if (allocates) {
            long size = number();
            require(size > 0 && liveBytes + size > 0, "a size out of range");
            require(!open && slotNumber <= slotCount, "an allocation into a slot that is not free");
            askedBytes = size - (version > 2 ? number() : 0);
            writtenBytes = size - (version > 2 ? number() : 0);
            require(askedBytes > 0 && writtenBytes >= 0, "a size out of range");
            if (slotNumber == slotCount) {
                addSlot();
            }
            sizeBytes = size;
        } else {
            require(open, "a free of a buffer that is not open");
            sizeBytes = sizeBySlot[(int) slotNumber];
        }
        event = allocates ? Event.ALLOCATE : Event.FREE;
        micros = time;
        slot = (int) slotNumber;
        sizeBySlot[slot] = allocates ? sizeBytes : 0;
        liveBytes += allocates ? sizeBytes : -sizeBytes;
    }

    private void readHint() throws IOException {
        require(version > 3, "an unknown record");
        long number = number();
        long replaced = number() - 1;
        require(number < TraceFormat.HINTS.size(), "an unknown hint");
        require(replaced < 0 || isOpen(replaced), "a growth of a buffer that is not open");
        hint = TraceFormat.HINTS.get((int) number);
        replacedSlot = (int) replaced;
    }

    private void readWritten() throws IOException {
        require(version > 2, "an unknown record");
        long slotNumber = number();
        writtenBytes = number();
        require(isOpen(slotNumber), "a write to a buffer that is not open");
        event = Event.WRITE;
        slot = (int) slotNumber;
        sizeBytes = sizeBySlot[slot];
        require(writtenBytes <= sizeBytes, "a size out of range");
    }

    private boolean isOpen(long slotNumber) {
        return slotNumber < slotCount && sizeBySlot[(int) slotNumber] != 0;
    }

    private void addSlot() throws TraceFormatException {
        if (slotCount == MAX_OPEN_BUFFERS) {
            throw new TraceFormatException(name + " has more than " + MAX_OPEN_BUFFERS
                    + " buffers open at once, which is Quiver's limit. Record a shorter run.");
        }
        if (slotCount == sizeBySlot.length) {
            sizeBySlot = Arrays.copyOf(sizeBySlot, 2 * slotCount);
        }
        slotCount++;
    }

    private void readEnd() throws IOException {
        long expected = input.checksumBeforeLastByte();
        require(number() == expected, "a checksum that does not match");
        if (input.hasMore()) {
            throw damaged(input.offset(), "data after the end mark");
        }
        ended = true;
    }

    private long number() throws IOException {
        long value = input.nextNumber();
        require(value >= 0, "a number out of range");
        return value;
    }

    /** Nonsense that is only the start of a tail of zeros is where the trace was cut, not damage. */
    private void require(boolean sound, String fault) throws IOException {
        if (!sound) {
            long offset = input.offset();
            throw input.isInTailOfZeros() ? new EOFException() : damaged(offset, fault);
        }
    }

    private TraceFormatException damaged(long offset, String fault) {
        return new TraceFormatException(
                name + " is damaged: it has " + fault + " at byte " + offset + ". Copy or record it again.");
    }
}
