package dev.quiver.ipc;

import dev.quiver.internal.lz4.Lz4Codec;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.DataFormatException;
import org.apache.arrow.compression.ZstdCompressionCodec;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.compression.CompressionUtil;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;

/** Decompresses the buffers of one batch, and owns the results until it is closed. */
final class Decompressor implements AutoCloseable {
    /** Each compressed buffer starts with its decompressed length. */
    private static final long PREFIX_BYTES = CompressionUtil.SIZE_OF_UNCOMPRESSED_LENGTH;

    /** A ZSTD block takes four bytes at least, and yields 128 KiB at most. */
    private static final long MAX_ZSTD_RATIO = 32 << 10;

    private final CodecType codec;
    private final BufferAllocator allocator;
    private final List<ArrowBuf> results = new ArrayList<>();

    Decompressor(CodecType codec, BufferAllocator allocator) {
        this.codec = codec;
        this.allocator = allocator;
    }

    /** Checks what all buffers claim, before memory is taken for any. */
    void checkLengths(Header header, ArrowBuf body) throws Refusal {
        long maxRatio = codec == CodecType.ZSTD ? MAX_ZSTD_RATIO : Lz4Codec.MAX_RATIO;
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
        // The allocator rounds up, and what lies past the length must not pass for data.
        try {
            return own(codec == CodecType.ZSTD ? zstd(stored) : Lz4Codec.decode(allocator, stored, length))
                    .slice(0, length);
        } catch (DataFormatException e) {
            throw Refusal.corrupt("a buffer does not decompress as " + codec + " (" + e.getMessage() + ")", e);
        }
    }

    private ArrowBuf zstd(ArrowBuf stored) throws DataFormatException, Refusal {
        // The codec releases its input, but only when it succeeds.
        stored.getReferenceManager().retain();
        try {
            return new ZstdCompressionCodec().decompress(allocator, stored);
        } catch (RuntimeException | Error e) {
            stored.close();
            // Bad data are a bare RuntimeException; its subclasses come from the allocator.
            if (e.getClass() == RuntimeException.class) {
                throw new DataFormatException(e.getMessage());
            }
            if (e instanceof NoClassDefFoundError) {
                throw new Refusal(
                        "is compressed with ZSTD. Add org.apache.arrow:arrow-compression to the class path.", e);
            }
            throw e;
        }
    }

    private ArrowBuf own(ArrowBuf result) {
        results.add(result);
        return result;
    }

    @Override
    public void close() {
        results.forEach(ArrowBuf::close);
    }
}
