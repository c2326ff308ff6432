package dev.quiver.ipc;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.compression.ZstdCompressionCodec;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.compression.CompressionUtil;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;

/** Decompresses the buffers of one batch, and owns the results until it is closed. */
final class Decompressor implements AutoCloseable {
    /** Each compressed buffer starts with its decompressed length. */
    private static final long PREFIX_BYTES = CompressionUtil.SIZE_OF_UNCOMPRESSED_LENGTH;

    /** One byte of LZ4 extends a match by 255 bytes at most. */
    private static final long MAX_LZ4_RATIO = 255;

    /** A ZSTD block takes four bytes at least, and yields 128 KiB at most. */
    private static final long MAX_ZSTD_RATIO = 32 << 10;

    /** The size of the blocks that writers give LZ4. */
    private static final int CHUNK_BYTES = 64 << 10;

    private final CodecType codec;
    private final BufferAllocator allocator;
    private final List<ArrowBuf> results = new ArrayList<>();

    Decompressor(CodecType codec, BufferAllocator allocator) {
        this.codec = codec;
        this.allocator = allocator;
    }

    /** Checks what all buffers claim, before memory is taken for any. */
    void checkLengths(Header header, ArrowBuf body) throws Refusal {
        long maxRatio = codec == CodecType.ZSTD ? MAX_ZSTD_RATIO : MAX_LZ4_RATIO;
        long totalBytes = 0;
        for (int i = 0; i < header.bufferOffsets.length; i++) {
            long storedBytes = header.bufferLengths[i];
            if (storedBytes == 0) {
                continue;
            }
            if (storedBytes < PREFIX_BYTES) {
                throw Refusal.corrupt("a compressed buffer has only " + storedBytes + " bytes");
            }
            long claimed = body.getLong(header.bufferOffsets[i]);
            if (claimed < CompressionUtil.NO_COMPRESSION_LENGTH || claimed / maxRatio > storedBytes) {
                throw Refusal.corrupt(storedBytes + " compressed bytes claim to decompress to " + claimed);
            }
            totalBytes += Math.max(0, claimed);
            if (totalBytes > Limits.DECOMPRESSED_BYTES) {
                throw new Refusal("has a batch whose decompressed size is over the limit of "
                        + (Limits.DECOMPRESSED_BYTES >> 30) + " GiB. Write it in smaller batches, or uncompressed.");
            }
        }
    }

    ArrowBuf decompress(ArrowBuf stored) throws Refusal {
        long length = stored.getLong(0);
        if (length == 0) {
            return allocator.getEmpty();
        }
        if (length == CompressionUtil.NO_COMPRESSION_LENGTH) {
            return CompressionUtil.extractUncompressedBuffer(stored);
        }
        try {
            // The allocator rounds up, and what lies past the length must not pass for data.
            return (codec == CodecType.ZSTD ? zstd(stored) : lz4(stored, length)).slice(0, length);
        } catch (OutOfMemoryException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw Refusal.corrupt("a buffer does not decompress as " + codec + " (" + e.getMessage() + ")", e);
        }
    }

    private ArrowBuf zstd(ArrowBuf stored) {
        // The codec releases its input, but only when it succeeds.
        stored.getReferenceManager().retain();
        try {
            return own(new ZstdCompressionCodec().decompress(allocator, stored));
        } catch (Throwable e) {
            stored.close();
            throw e;
        }
    }

    /** Arrow's own LZ4 codec holds the whole buffer on the heap, twice, and ignores the stated length. */
    private ArrowBuf lz4(ArrowBuf stored, long length) throws IOException {
        ArrowBuf result = own(allocator.buffer(length));
        byte[] chunk = new byte[(int) Math.min(CHUNK_BYTES, length)];
        try (InputStream in = new FramedLZ4CompressorInputStream(new BufferStream(stored), true)) {
            long done = 0;
            for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
                if (count > length - done) {
                    throw new IOException("it holds more than the stated " + length + " bytes");
                }
                result.setBytes(done, chunk, 0, count);
                done += count;
            }
            if (done < length) {
                throw new IOException("it holds " + done + " of the stated " + length + " bytes");
            }
        }
        return result;
    }

    private ArrowBuf own(ArrowBuf result) {
        results.add(result);
        return result;
    }

    @Override
    public void close() {
        results.forEach(ArrowBuf::close);
    }

    private static final class BufferStream extends InputStream {
        private final ArrowBuf buffer;
        private long position = PREFIX_BYTES;

        BufferStream(ArrowBuf buffer) {
            this.buffer = buffer;
        }

        @Override
        public int read() {
            return position < buffer.capacity() ? Byte.toUnsignedInt(buffer.getByte(position++)) : -1;
        }

        @Override
        public int read(byte[] target, int offset, int length) {
            int count = (int) Math.min(length, buffer.capacity() - position);
            buffer.getBytes(position, target, offset, count);
            position += count;
            return count == 0 && length > 0 ? -1 : count;
        }
    }
}
