package dev.quiver.tracing.internal.file;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32C;

/** The bytes of a trace, with their position and checksum. The JDK's streams would lock and checksum byte by byte. */
final class TraceInput {
    /** Large enough that system calls do not show in a replay's time. */
    private static final int BUFFER_BYTES = 64 << 10;

    private final InputStream in;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private final CRC32C checksum = new CRC32C();
    private long bufferOffset;
    private int position;
    private int length;

    TraceInput(InputStream in) {
        this.in = in;
    }

    boolean hasMore() throws IOException {
        if (position == length) {
            checksum.update(buffer, 0, length);
            bufferOffset += length;
            position = 0;
            length = in.readNBytes(buffer, 0, BUFFER_BYTES);
        }
        return position < length;
    }

    int nextByte() throws IOException {
        if (!hasMore()) {
            throw new EOFException();
        }
        return buffer[position++] & 0xff;
    }

    /** The next unsigned LEB128 number, or -1 if it has more than 63 bits. */
    long nextNumber() throws IOException {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE - 1; shift += 7) {
            int part = nextByte();
            value |= (long) (part & 0x7f) << shift;
            if (part < 0x80) {
                return value;
            }
        }
        return -1;
    }

    /** Whether there are only zeros from the byte just read to the end of the file. Consumes them. */
    boolean isInTailOfZeros() throws IOException {
        int last = buffer[position - 1];
        while (last == 0 && hasMore()) {
            last = nextByte();
        }
        return last == 0;
    }

    long offset() {
        return bufferOffset + position;
    }

    /** The checksum of all that came before the byte just read. Good for one call. */
    long checksumBeforeLastByte() {
        checksum.update(buffer, 0, position - 1);
        return checksum.getValue();
    }
}
