package dev.quiver.internal.lz4;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.quiver.internal.os.Libc;
import dev.quiver.internal.os.RawMemory;

/** Memory between two guard pages. Touching a byte outside it ends the JVM, and so fails the build. */
final class Fenced implements AutoCloseable {
    /** A whole number of pages of any size. */
    private static final int GUARD_BYTES = 64 << 10;

    private static final int BYTES = 2 << 20;
    private static final int FLAGS = Libc.MAP_PRIVATE | Libc.MAP_ANONYMOUS;
    private static final int MAP_FIXED = 0x10;

    private final long start;

    Fenced() {
        assumeTrue(Libc.whyUnavailable() == null, Libc.whyUnavailable());
        long whole = Libc.mmap(0, BYTES + 2 * GUARD_BYTES, 0, FLAGS, -1, 0);
        assertThat(whole).isNotEqualTo(Libc.MAP_FAILED);
        start = Libc.mmap(whole + GUARD_BYTES, BYTES, Libc.PROT_READ | Libc.PROT_WRITE, FLAGS | MAP_FIXED, -1, 0);
        assertThat(start).isEqualTo(whole + GUARD_BYTES);
    }

    /** Returns the address of a range that touches one of the guards. */
    long range(long bytes, boolean atEnd) {
        return atEnd ? start + BYTES - bytes : start;
    }

    long place(byte[] bytes, boolean atEnd) {
        long address = range(bytes.length, atEnd);
        for (int i = 0; i < bytes.length; i++) {
            RawMemory.putByte(address + i, bytes[i]);
        }
        return address;
    }

    static byte[] read(long address, long count) {
        byte[] bytes = new byte[(int) count];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = RawMemory.getByte(address + i);
        }
        return bytes;
    }

    @Override
    public void close() {
        Libc.munmap(start - GUARD_BYTES, BYTES + 2 * GUARD_BYTES);
    }
}
