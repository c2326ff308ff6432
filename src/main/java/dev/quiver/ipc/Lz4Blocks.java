package dev.quiver.ipc;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.zip.DataFormatException;

/** Decodes one LZ4 block: sequences of literal bytes, each followed by a match that repeats earlier output. */
final class Lz4Blocks {
    /** Short runs are copied as whole words, so both arrays need this much room past their ends. */
    static final int SLACK_BYTES = 16;

    /** A four-bit length of this value goes on in further bytes. */
    private static final int LONG_LENGTH = 15;

    private static final int MIN_MATCH_BYTES = 4;
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Lz4Blocks() {}

    /** Appends to {@code out}, whose first {@code written} bytes matches may refer to, and returns the new end. */
    static int decode(byte[] in, int inEnd, byte[] out, int written, int outEnd) throws DataFormatException {
        int read = 0;
        while (read < inEnd) {
            int token = in[read++] & 0xFF;
            int literals = token >>> 4;
            if (literals == LONG_LENGTH) {
                do {
                    literals += in[read] & 0xFF;
                } while (in[read++] == -1 && read < inEnd);
            }
            if (literals > inEnd - read || literals > outEnd - written) {
                throw overrun();
            }
            if (literals <= SLACK_BYTES) {
                WORDS.set(out, written, (long) WORDS.get(in, read));
                WORDS.set(out, written + Long.BYTES, (long) WORDS.get(in, read + Long.BYTES));
            } else {
                System.arraycopy(in, read, out, written, literals);
            }
            read += literals;
            written += literals;
            if (read == inEnd) {
                return written;
            }

            int distance = (in[read] & 0xFF) | (in[read + 1] & 0xFF) << Byte.SIZE;
            read += Short.BYTES;
            int match = token & LONG_LENGTH;
            if (match == LONG_LENGTH) {
                do {
                    match += in[read] & 0xFF;
                } while (in[read++] == -1 && read < inEnd);
            }
            match += MIN_MATCH_BYTES;
            if (distance == 0 || distance > written || match > outEnd - written) {
                throw overrun();
            }
            repeat(out, written - distance, written, written + match);
            written += match;
        }
        throw new DataFormatException("a block does not end in literals");
    }

    private static void repeat(byte[] out, int from, int to, int end) {
        if (end - to > SLACK_BYTES) {
            // A match may overlap itself. What has been repeated once is a pattern of twice the length.
            while (to < end) {
                int count = Math.min(to - from, end - to);
                System.arraycopy(out, from, out, to, count);
                to += count;
            }
        } else if (to - from >= Long.BYTES) {
            WORDS.set(out, to, (long) WORDS.get(out, from));
            WORDS.set(out, to + Long.BYTES, (long) WORDS.get(out, from + Long.BYTES));
        } else {
            while (to < end) {
                out[to++] = out[from++];
            }
        }
    }

    static DataFormatException overrun() {
        return new DataFormatException("it reaches outside its stated length");
    }
}
