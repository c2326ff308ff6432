package dev.quiver.internal.lz4;

import static dev.quiver.internal.os.RawMemory.getByte;
import static dev.quiver.internal.os.RawMemory.getInt;
import static java.lang.Integer.rotateLeft;

/** The checksum of LZ4 frames: 32-bit xxHash with a seed of 0. */
final class XxHash32 {
    private static final int PRIME_1 = 0x9E3779B1;
    private static final int PRIME_2 = 0x85EBCA77;
    private static final int PRIME_3 = 0xC2B2AE3D;
    private static final int PRIME_4 = 0x27D4EB2F;
    private static final int PRIME_5 = 0x165667B1;
    private static final int STRIPE_BYTES = 16;

    private XxHash32() {}

    static int of(long address, long bytes) {
        long end = address + bytes;
        long at = address + (bytes & -STRIPE_BYTES);
        int hash = (at == address ? PRIME_5 : stripes(address, at)) + (int) bytes;
        for (; end - at >= Integer.BYTES; at += Integer.BYTES) {
            hash = rotateLeft(hash + getInt(at) * PRIME_3, 17) * PRIME_4;
        }
        for (; at < end; at++) {
            hash = rotateLeft(hash + (getByte(at) & 0xFF) * PRIME_5, 11) * PRIME_1;
        }
        hash = (hash ^ (hash >>> 15)) * PRIME_2;
        hash = (hash ^ (hash >>> 13)) * PRIME_3;
        return hash ^ (hash >>> 16);
    }

    private static int stripes(long start, long end) {
        int a = (int) ((long) PRIME_1 + PRIME_2);
        int b = PRIME_2;
        int c = 0;
        int d = -PRIME_1;
        for (long at = start; at < end; at += STRIPE_BYTES) {
            a = mix(a, at);
            b = mix(b, at + 4);
            c = mix(c, at + 8);
            d = mix(d, at + 12);
        }
        return rotateLeft(a, 1) + rotateLeft(b, 7) + rotateLeft(c, 12) + rotateLeft(d, 18);
    }

    private static int mix(int lane, long address) {
        return rotateLeft(lane + getInt(address) * PRIME_2, 13) * PRIME_1;
    }
}
