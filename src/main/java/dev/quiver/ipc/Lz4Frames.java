package dev.quiver.ipc;

import java.util.zip.DataFormatException;
import net.jpountz.xxhash.StreamingXXHash32;
import net.jpountz.xxhash.XXHashFactory;
import org.apache.arrow.memory.ArrowBuf;

/**
 * Decodes the LZ4 frames of one buffer, with a block at a time on the heap.
 *
 * <p>No library does this job. pandas and pyarrow write blocks that refer to the block before, which lz4-java refuses.
 * Commons Compress, which Arrow's codec uses, reads them at 4 MB/s.
 */
final class Lz4Frames {
    private static final int MAGIC = 0x184D2204;
    private static final int VERSION_AND_DICTIONARY_FLAGS = 0xC1;
    private static final int VERSION_1_WITHOUT_DICTIONARY = 0x40;
    private static final int BLOCK_CHECKSUM_FLAG = 0x10;
    private static final int CONTENT_SIZE_FLAG = 0x08;
    private static final int CONTENT_CHECKSUM_FLAG = 0x04;

    /** A match reaches back by a 16-bit distance. */
    private static final int HISTORY_BYTES = 64 << 10;

    private static final XXHashFactory HASHES = XXHashFactory.safeInstance();

    private final ArrowBuf source;
    private final ArrowBuf target;
    private byte[] in = {};
    private byte[] out = {};
    private long read;
    private long written;

    private Lz4Frames(ArrowBuf source, ArrowBuf target) {
        this.source = source;
        this.target = target;
    }

    /** Fills {@code target} exactly. */
    static void decode(ArrowBuf source, ArrowBuf target) throws DataFormatException {
        Lz4Frames frames = new Lz4Frames(source, target);
        while (frames.written < target.capacity()) {
            frames.frame();
        }
    }

    private void frame() throws DataFormatException {
        int magic = nextInt();
        int flags = source.getByte(take(1));
        if (magic != MAGIC || (flags & VERSION_AND_DICTIONARY_FLAGS) != VERSION_1_WITHOUT_DICTIONARY) {
            throw new DataFormatException("it is not an LZ4 frame");
        }
        // The codes 4 to 7 stand for 64 KiB to 4 MiB.
        int maxBlockBytes = 256 << (2 * ((source.getByte(take(1)) >> 4) & 7));
        // The content's size is known already, and the header's checksum guards nothing that is trusted.
        take((flags & CONTENT_SIZE_FLAG) == 0 ? 1 : Long.BYTES + 1);

        in = withRoom(in, (int) Math.min(maxBlockBytes, source.capacity() - read));
        int outEnd = (int) Math.min(HISTORY_BYTES + maxBlockBytes, target.capacity() - written);
        out = withRoom(out, outEnd);
        StreamingXXHash32 content = (flags & CONTENT_CHECKSUM_FLAG) == 0 ? null : HASHES.newStreamingHash32(0);
        int history = 0;
        for (int header = nextInt(); header != 0; header = nextInt()) {
            int storedBytes = header & Integer.MAX_VALUE;
            if (storedBytes > maxBlockBytes) {
                throw Lz4Blocks.overrun();
            }
            source.getBytes(take(storedBytes), in, 0, storedBytes);
            if ((flags & BLOCK_CHECKSUM_FLAG) != 0) {
                verify(HASHES.hash32().hash(in, 0, storedBytes, 0));
            }
            int limit = (int) Math.min(outEnd, history + target.capacity() - written);
            int end = header < 0
                    ? copy(storedBytes, history, limit)
                    : Lz4Blocks.decode(in, storedBytes, out, history, limit);
            target.setBytes(written, out, history, end - history);
            written += end - history;
            if (content != null) {
                content.update(out, history, end - history);
            }
            history = Math.min(end, HISTORY_BYTES);
            System.arraycopy(out, end - history, out, 0, history);
        }
        if (content != null) {
            verify(content.getValue());
        }
    }

    private static byte[] withRoom(byte[] array, int bytes) {
        return array.length >= bytes + Lz4Blocks.SLACK_BYTES ? array : new byte[bytes + Lz4Blocks.SLACK_BYTES];
    }

    /** For a block that is stored as it is, which the top bit of its size says. */
    private int copy(int count, int start, int limit) throws DataFormatException {
        if (count > limit - start) {
            throw Lz4Blocks.overrun();
        }
        System.arraycopy(in, 0, out, start, count);
        return start + count;
    }

    private void verify(int checksum) throws DataFormatException {
        if (nextInt() != checksum) {
            throw new DataFormatException("its checksum is wrong");
        }
    }

    private int nextInt() throws DataFormatException {
        return source.getInt(take(Integer.BYTES));
    }

    /** Returns the position of the next {@code count} bytes, and moves past them. */
    private long take(int count) throws DataFormatException {
        if (count > source.capacity() - read) {
            throw new DataFormatException(
                    "it ends after " + written + " of the stated " + target.capacity() + " bytes");
        }
        read += count;
        return read - count;
    }
}
