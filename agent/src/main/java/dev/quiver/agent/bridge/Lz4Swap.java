package dev.quiver.agent.bridge;

import dev.quiver.agent.FastHook;
import dev.quiver.agent.Swap;
import dev.quiver.internal.lz4.LoaderCodec;
import dev.quiver.internal.lz4.Lz4Codec;
import java.nio.ByteOrder;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** Does the work of Arrow's LZ4 codec, however the program came by that. */
public final class Lz4Swap implements Swap {
    /** By name, since it may be in a loader below this one. A relocation moves the text too. */
    private static final String ARROWS_CODEC = "org.apache.arrow.compression.Lz4CompressionCodec";

    @Override
    public List<Class<?>> classesToOpen() {
        return List.of();
    }

    @Override
    public void check() {
        if (ByteOrder.nativeOrder() != ByteOrder.LITTLE_ENDIAN) {
            throw new UnsupportedOperationException("the codec needs a little-endian processor");
        }
    }

    @Override
    public Object swap(FastHook hook, Object value) {
        if (hook == FastHook.LOADERS_CODEC) {
            return value.getClass().getName().equals(ARROWS_CODEC) ? new LoaderCodec() : value;
        }
        BufferAllocator allocator = (BufferAllocator) ((Object[]) value)[0];
        ArrowBuf input = (ArrowBuf) ((Object[]) value)[1];
        return hook == FastHook.COMPRESS ? Lz4Codec.encode(allocator, input) : Lz4Codec.decode(allocator, input);
    }
}
