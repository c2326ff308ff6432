package dev.quiver.internal.lz4;

import static dev.quiver.internal.lz4.Format.LONG_LENGTH;
import static dev.quiver.internal.lz4.Format.MIN_MATCH_BYTES;
import static dev.quiver.internal.os.RawMemory.getByte;
import static dev.quiver.internal.os.RawMemory.getLong;
import static dev.quiver.internal.os.RawMemory.putLong;

import dev.quiver.internal.os.RawMemory;
import java.lang.invoke.MethodHandle;
import java.util.zip.DataFormatException;

/**
 * Decodes one LZ4 block. A block is sequences: a token with two lengths, literal bytes, and the two-byte distance of a
 * match that repeats earlier output. The last sequence has no match.
 *
 * <p>Whatever the input, it reads only the block and the output from {@code history} on, and writes only the output.
 * {@link #quickSequences} takes the short sequences that lie far from both ends, in whole words that may run past the
 * sequence. It stops at anything else. {@link #literals} and {@link #match} check each length, and alone refuse.
 */
final class BlockDecoder {
    /** The longest literals and match of a quick sequence: seven words and five. */
    private static final int QUICK_LITERALS = 56;

    private static final int QUICK_MATCH = 40;

    /** More than one quick sequence reads from the block or writes. */
    private static final int MARGIN_BYTES = 96;

    /** A quick sequence writes at most this many bytes for each that it reads: the longest match takes four. */
    private static final int QUICK_RATIO = QUICK_MATCH / 4;

    /** The input stands at a token, and not at the distance of a match. */
    private static final int AT_TOKEN = -1;

    private static final MethodHandle COPY_WORD = RawMemory.wordCopier();

    private final long inEnd;
    private final long history;
    private final long outEnd;
    private long in;
    private long out;

    private BlockDecoder(long in, long inEnd, long history, long out, long outEnd) {
        this.in = in;
        this.inEnd = inEnd;
        this.history = history;
        this.out = out;
        this.outEnd = outEnd;
    }

    /** Returns where the output ends. Matches may reach back to {@code history}. */
    static long decode(long in, long inEnd, long history, long out, long outEnd) throws DataFormatException {
        return new BlockDecoder(in, inEnd, history, out, outEnd).decode();
    }

    private long decode() throws DataFormatException {
        while (true) {
            int matchCode;
            try {
                matchCode = quickSequences();
            } catch (Throwable e) {
                throw RawMemory.unchecked(e);
            }
            if (matchCode == AT_TOKEN) {
                int token = nextByte();
                literals(length(token >>> 4));
                if (in == inEnd) {
                    return out;
                }
                matchCode = token & LONG_LENGTH;
            }
            match(nextByte() | nextByte() << Byte.SIZE, length(matchCode) + MIN_MATCH_BYTES);
        }
    }

    /**
     * Returns {@link #AT_TOKEN}, or the four-bit length of the match at which it stopped.
     *
     * <p>The speed of the whole decoder is in this loop's shape. It has one bound, no inner loop and no call that stays
     * one, and it keeps no earlier state to fall back on, so that the compiler holds all of it in registers.
     */
    private int quickSequences() throws Throwable {
        long in = this.in;
        long out = this.out;
        long history = this.history;
        long limit = Math.min(inEnd - MARGIN_BYTES, in + (outEnd - out - MARGIN_BYTES) / QUICK_RATIO);
        if (in >= limit) {
            return AT_TOKEN;
        }
        // The token is the third byte, since one load fetches it with the distance before it.
        long word = getLong(in) << 16;
        do {
            long literals = (word >>> 20) & LONG_LENGTH;
            long match = (word >>> 16) & LONG_LENGTH;
            if (literals < LONG_LENGTH) {
                COPY_WORD.invokeExact(out, in + 1);
                COPY_WORD.invokeExact(out + 8, in + 9);
            } else {
                literals += (word >>> 24) & 0xFF;
                if (literals > QUICK_LITERALS) {
                    return stop(in, out, AT_TOKEN);
                }
                in++;
                COPY_WORD.invokeExact(out, in + 1);
                COPY_WORD.invokeExact(out + 8, in + 9);
                COPY_WORD.invokeExact(out + 16, in + 17);
                COPY_WORD.invokeExact(out + 24, in + 25);
                COPY_WORD.invokeExact(out + 32, in + 33);
                COPY_WORD.invokeExact(out + 40, in + 41);
                COPY_WORD.invokeExact(out + 48, in + 49);
            }
            in += literals + 3;
            out += literals;

            word = getLong(in - 2);
            long distance = word & 0xFFFF;
            if (distance < Long.BYTES || distance > out - history) {
                return stop(in - 2, out, (int) match);
            }
            long from = out - distance;
            COPY_WORD.invokeExact(out, from);
            COPY_WORD.invokeExact(out + 8, from + 8);
            if (match > 16 - MIN_MATCH_BYTES) {
                if (match == LONG_LENGTH) {
                    match += (word >>> 16) & 0xFF;
                    if (match > QUICK_MATCH - MIN_MATCH_BYTES) {
                        return stop(in - 2, out, LONG_LENGTH);
                    }
                    in++;
                    word >>>= Byte.SIZE;
                }
                COPY_WORD.invokeExact(out + 16, from + 16);
                COPY_WORD.invokeExact(out + 24, from + 24);
                COPY_WORD.invokeExact(out + 32, from + 32);
            }
            out += match + MIN_MATCH_BYTES;
        } while (in < limit);
        return stop(in, out, AT_TOKEN);
    }

    private int stop(long in, long out, int matchCode) {
        this.in = in;
        this.out = out;
        return matchCode;
    }

    private void literals(long count) throws DataFormatException {
        if (count > inEnd - in || count > outEnd - out) {
            throw overrun();
        }
        RawMemory.copy(in, out, count);
        in += count;
        out += count;
    }

    private void match(int distance, long count) throws DataFormatException {
        if (distance == 0 || distance > out - history) {
            throw new DataFormatException("a match starts outside the data before it");
        }
        if (count > outEnd - out) {
            throw overrun();
        }
        long from = out - distance;
        long to = out;
        long end = to + count;
        if (distance <= Long.BYTES && outEnd - end >= Long.BYTES) {
            fill(getLong(from), distance, to, end);
        } else {
            // A match may overlap itself. What has been repeated once is a pattern of twice the length.
            for (; to < end; to += to - from) {
                RawMemory.copy(from, to, Math.min(to - from, end - to));
            }
        }
        out = end;
    }

    /** Repeats the first {@code period} bytes of {@code word}, and writes up to seven bytes past {@code end}. */
    private static void fill(long word, int period, long to, long end) {
        int bits = period * Byte.SIZE;
        word &= -1L >>> (Long.SIZE - bits);
        word |= bits < Long.SIZE ? word << bits : 0;
        word |= 2 * bits < Long.SIZE ? word << (2 * bits) : 0;
        word |= 4 * bits < Long.SIZE ? word << (4 * bits) : 0;
        // The most whole periods in a word.
        int step = period > 4 ? period : period == 3 ? 6 : Long.BYTES;
        for (; to < end; to += step) {
            putLong(to, word);
        }
    }

    private long length(int fourBits) throws DataFormatException {
        long length = fourBits;
        for (boolean more = fourBits == LONG_LENGTH; more; ) {
            int part = nextByte();
            length += part;
            more = part == 0xFF;
        }
        return length;
    }

    private int nextByte() throws DataFormatException {
        if (in == inEnd) {
            throw new DataFormatException("a block does not end in literals");
        }
        return getByte(in++) & 0xFF;
    }

    static DataFormatException overrun() {
        return new DataFormatException("it reaches outside its stated length");
    }
}
