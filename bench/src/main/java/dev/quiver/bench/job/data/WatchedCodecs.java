package dev.quiver.bench.job.data;

import java.util.function.Supplier;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.compression.NoCompressionCodec;

/** Arrow's own codecs, with a look at each buffer that they work on. */
abstract class WatchedCodecs implements CompressionCodec.Factory {
    /** Returns what {@code work} gives. */
    abstract ArrowBuf watch(CodecType type, ArrowBuf input, Supplier<ArrowBuf> work);

    @Override
    public final CompressionCodec createCodec(CodecType type) {
        return watched(type, () -> CommonsCompressionFactory.INSTANCE.createCodec(type));
    }

    @Override
    public final CompressionCodec createCodec(CodecType type, int level) {
        return watched(type, () -> CommonsCompressionFactory.INSTANCE.createCodec(type, level));
    }

    private CompressionCodec watched(CodecType type, Supplier<CompressionCodec> arrows) {
        if (type == CodecType.NO_COMPRESSION) {
            return NoCompressionCodec.INSTANCE;
        }
        CompressionCodec codec = arrows.get();
        return new CompressionCodec() {
            @Override
            public ArrowBuf compress(BufferAllocator allocator, ArrowBuf input) {
                return watch(type, input, () -> codec.compress(allocator, input));
            }

            @Override
            public ArrowBuf decompress(BufferAllocator allocator, ArrowBuf input) {
                return watch(type, input, () -> codec.decompress(allocator, input));
            }

            @Override
            public CodecType getCodecType() {
                return type;
            }
        };
    }
}
