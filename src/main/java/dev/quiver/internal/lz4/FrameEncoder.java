package dev.quiver.internal.lz4;

import dev.quiver.internal.os.RawMemory;

/**
 * Encodes one LZ4 frame, without checksums of its content as pyarrow does. Its blocks are independent, because Arrow
 * Java reads only those at speed.
 */
final class FrameEncoder {
    private static final int BLOCK_BYTES = Format.blockBytes(Format.SMALLEST_BLOCK_CODE);

    /** The magic, two bytes of descriptor and their checksum. */
    private static final int HEADER_BYTES = 7;

    private FrameEncoder() {}

    /** Returns the room that {@link #encode} needs. */
    static long maxEncodedBytes(long sourceBytes) {
        long blocks = sourceBytes / BLOCK_BYTES + 1;
        // A block that has grown is replaced by its source, so only one at a time takes more room than that.
        long excess = BlockEncoder.maxExcessBytes((int) Math.min(sourceBytes, BLOCK_BYTES));
        return HEADER_BYTES + sourceBytes + (blocks + 1) * Integer.BYTES + excess;
    }

    /** Returns the length of the frame. The target must have {@link #maxEncodedBytes}. */
    static long encode(long source, long sourceBytes, long target) {
        long descriptor = target + Integer.BYTES;
        RawMemory.putInt(target, Format.MAGIC);
        RawMemory.putByte(descriptor, (byte) (Format.VERSION_1 | Format.INDEPENDENT_BLOCKS));
        RawMemory.putByte(descriptor + 1, (byte) (Format.SMALLEST_BLOCK_CODE << 4));
        RawMemory.putByte(descriptor + 2, Format.descriptorChecksum(descriptor, 2));

        BlockEncoder encoder = new BlockEncoder();
        long out = target + HEADER_BYTES;
        for (long done = 0; done < sourceBytes; done += BLOCK_BYTES) {
            int bytes = (int) Math.min(BLOCK_BYTES, sourceBytes - done);
            long block = out + Integer.BYTES;
            int encoded = (int) (encoder.encode(source + done, bytes, block) - block);
            if (encoded >= bytes) {
                RawMemory.copy(source + done, block, bytes);
            }
            RawMemory.putInt(out, encoded < bytes ? encoded : bytes | Format.STORED);
            out = block + Math.min(encoded, bytes);
        }
        RawMemory.putInt(out, 0);
        return out + Integer.BYTES - target;
    }
}
