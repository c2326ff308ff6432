package dev.quiver.bench.study.columns;

import dev.quiver.internal.os.RawMemory;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Columns as a library with a generic interface would offer them, which is where Filo's ladder starts. */
final class Accessors {
    /** Three classes at one call site are more than the compiler will inline. */
    static final int KINDS = 3;

    /** Returns null for a null row. */
    interface Boxed {
        @Nullable
        Integer get(int index);
    }

    private Accessors() {}

    static Boxed[] overByteBuffers(ByteBuffer validity, ByteBuffer data) {
        // Each lambda is a class of its own, as each encoding of a column would be.
        return new Boxed[] {
            index -> read(validity, data, index),
            index -> read(validity, data, index),
            index -> read(validity, data, index)
        };
    }

    static Boxed[] overAddresses(Raw raw) {
        return new Boxed[] {index -> raw.get(index), index -> raw.get(index), index -> raw.get(index)};
    }

    private static @Nullable Integer read(ByteBuffer validity, ByteBuffer data, int index) {
        return (validity.get(index >>> 3) & (1 << (index & 7))) == 0 ? null : data.getInt(index * Integer.BYTES);
    }

    /** Unchecked loads behind final methods. Arrow rounds the bitmap's size up to whole words. */
    record Raw(long validityAddress, long dataAddress) {
        @Nullable
        Integer get(int index) {
            return isSet(index) ? getInt(index) : null;
        }

        boolean isSet(int index) {
            return (validityWord(index / Integer.SIZE) & (1 << index)) != 0;
        }

        int validityWord(int word) {
            return RawMemory.getInt(validityAddress + (long) word * Integer.BYTES);
        }

        int getInt(int index) {
            return RawMemory.getInt(dataAddress + (long) index * Integer.BYTES);
        }
    }
}
