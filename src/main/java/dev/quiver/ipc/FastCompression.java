package dev.quiver.ipc;

import dev.quiver.internal.lz4.LoaderCodec;
import dev.quiver.internal.lz4.Lz4Codec;
import java.nio.ByteOrder;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.compression.NoCompressionCodec;

/**
 * Codecs for Arrow's readers and writers, in place of {@code CommonsCompressionFactory}. LZ4 goes straight from one
 * Arrow buffer to another, linked blocks included. ZSTD is Arrow's own, which does so already.
 *
 * <p>The LZ4 codec is safe for any number of threads, has one level, and throws {@link IllegalArgumentException} for
 * corrupt input.
 */
public final class FastCompression implements CompressionCodec.Factory {
    /** The factory. */
    public static final FastCompression INSTANCE = new FastCompression();

    private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    private FastCompression() {}

    @Override
    public CompressionCodec createCodec(CodecType type) {
        if (type == CodecType.LZ4_FRAME && ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN) {
            return STACK.getCallerClass() == VectorLoader.class ? new LoaderCodec() : new Lz4Codec();
        }
        return type == CodecType.NO_COMPRESSION
                ? NoCompressionCodec.INSTANCE
                : CommonsCompressionFactory.INSTANCE.createCodec(type);
    }

    @Override
    public CompressionCodec createCodec(CodecType type, int level) {
        return type == CodecType.ZSTD ? CommonsCompressionFactory.INSTANCE.createCodec(type, level) : createCodec(type);
    }
}
