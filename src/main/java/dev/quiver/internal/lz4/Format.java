package dev.quiver.internal.lz4;

/** The numbers that the LZ4 frame and block formats fix. Both are little-endian, as the processor must be. */
final class Format {
    static final int MAGIC = 0x184D2204;

    /** Marks a frame of user data, whatever its low four bits. */
    static final int SKIPPABLE_MAGIC = 0x184D2A50;

    static final int VERSION_1 = 0x40;
    static final int INDEPENDENT_BLOCKS = 0x20;
    static final int BLOCK_CHECKSUM = 0x10;
    static final int CONTENT_SIZE = 0x08;
    static final int CONTENT_CHECKSUM = 0x04;

    /** The codes 4 to 7 stand for blocks of at most 64 KiB to 4 MiB. */
    static final int SMALLEST_BLOCK_CODE = 4;

    /** Set in the size of a block that is stored as it is. */
    static final int STORED = 1 << 31;

    /** A four-bit length of this value goes on in further bytes, up to the first that is not 255. */
    static final int LONG_LENGTH = 15;

    static final int MIN_MATCH_BYTES = 4;

    private Format() {}

    static int blockBytes(int code) {
        return 256 << (2 * code);
    }

    static byte descriptorChecksum(long address, long bytes) {
        return (byte) (XxHash32.of(address, bytes) >> Byte.SIZE);
    }
}
