package dev.quiver.internal.lz4;

import static dev.quiver.internal.lz4.Format.LONG_LENGTH;
import static dev.quiver.internal.lz4.Format.MIN_MATCH_BYTES;
import static dev.quiver.internal.os.RawMemory.getByte;
import static dev.quiver.internal.os.RawMemory.getLong;
import static dev.quiver.internal.os.RawMemory.putByte;
import static dev.quiver.internal.os.RawMemory.putLong;
import static dev.quiver.internal.os.RawMemory.putShort;

import dev.quiver.internal.os.RawMemory;
import java.util.Arrays;

/**
 * Encodes independent LZ4 blocks of at most 64 KiB. It is greedy: a table holds the last position of each hash, and the
 * first candidate that matches is taken. The longer nothing matches, the more positions it skips.
 */
final class BlockEncoder {
    /** 16 KiB of positions, which leaves half of a first-level cache to the data. */
    private static final int HASH_BITS = 13;

    /** The format wants a block to end in this many literals, and no match to start in its last twelve bytes. */
    private static final int LAST_LITERALS = 5;

    private static final int LAST_MATCH_START = 12;

    /** The step grows by one after every 64 misses. */
    private static final int SKIP_SHIFT = 6;

    private final char[] positions = new char[1 << HASH_BITS];

    /** Returns how far past its source's length a block may be written: length bytes, and the excess of a word. */
    static int maxExcessBytes(int sourceBytes) {
        return sourceBytes / 255 + 16;
    }

    /** Returns where the block ends. */
    long encode(long source, int bytes, long out) {
        char[] positions = this.positions;
        Arrays.fill(positions, (char) 0);
        long end = source + bytes;
        long lastStart = end - LAST_MATCH_START;
        long anchor = source;
        long in = source + 1;
        long misses = 1 << SKIP_SHIFT;
        while (in <= lastStart) {
            long word = getLong(in);
            int slot = hash(word);
            long from = source + positions[slot];
            positions[slot] = (char) (in - source);
            long difference = word ^ getLong(from);
            if ((int) difference != 0) {
                in += misses++ >>> SKIP_SHIFT;
                continue;
            }
            long distance = in - from;
            // Seven bytes from here still lie before the last literals.
            long matchEnd =
                    difference != 0 ? in + equalBytes(difference) : matchEnd(in + 7, distance, end - LAST_LITERALS);
            while (in > anchor && from > source && getByte(in - 1) == getByte(from - 1)) {
                in--;
                from--;
            }
            long literals = in - anchor;
            long match = matchEnd - in - MIN_MATCH_BYTES;
            if (literals <= Long.BYTES && match < LONG_LENGTH) {
                putByte(out, (byte) (literals << 4 | match));
                putLong(out + 1, getLong(anchor));
                putShort(out + literals + 1, (short) distance);
                out += literals + 3;
            } else {
                out = sequence(out, anchor, literals, distance, match);
            }
            in = matchEnd;
            anchor = matchEnd;
            misses = 1 << SKIP_SHIFT;
            if (in <= lastStart) {
                positions[hash(getLong(in - 2))] = (char) (in - 2 - source);
            }
        }
        long literals = end - anchor;
        putByte(out, (byte) (Math.min(literals, LONG_LENGTH) << 4));
        out = length(out + 1, literals);
        RawMemory.copy(anchor, out, literals);
        return out + literals;
    }

    private static long sequence(long out, long anchor, long literals, long distance, long match) {
        putByte(out, (byte) (Math.min(literals, LONG_LENGTH) << 4 | Math.min(match, LONG_LENGTH)));
        out = length(out + 1, literals);
        long end = out + literals;
        do {
            putLong(out, getLong(anchor));
            out += Long.BYTES;
            anchor += Long.BYTES;
        } while (out < end);
        putShort(end, (short) distance);
        return length(end + 2, match);
    }

    /** Hashes five bytes: matches of only four gain little, and hide longer ones. */
    private static int hash(long word) {
        return (int) ((word * (0x9E3779B97FL << 24)) >>> (Long.SIZE - HASH_BITS));
    }

    private static long matchEnd(long at, long distance, long limit) {
        for (; at <= limit - Long.BYTES; at += Long.BYTES) {
            long difference = getLong(at) ^ getLong(at - distance);
            if (difference != 0) {
                return at + equalBytes(difference);
            }
        }
        while (at < limit && getByte(at) == getByte(at - distance)) {
            at++;
        }
        return at;
    }

    private static int equalBytes(long difference) {
        return Long.numberOfTrailingZeros(difference) >>> 3;
    }

    /** Writes what the token's four bits cannot hold. */
    private static long length(long out, long length) {
        if (length >= LONG_LENGTH) {
            for (length -= LONG_LENGTH; length >= 0xFF; length -= 0xFF) {
                putByte(out++, (byte) 0xFF);
            }
            putByte(out++, (byte) length);
        }
        return out;
    }
}
