package dev.quiver.bench.job.data;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.message.IpcOption;

/** How the buffers of a batch are stored. */
public enum Codec {
    NONE(CodecType.NO_COMPRESSION),
    LZ4(CodecType.LZ4_FRAME),
    ZSTD(CodecType.ZSTD);

    private final CodecType type;

    Codec(CodecType type) {
        this.type = type;
    }

    public static Codec of(CodecType type) {
        return Stream.of(values())
                .filter(codec -> codec.type == type)
                .findFirst()
                .orElseThrow();
    }

    /** Arrow's own writer on an empty file that exists. */
    public ArrowFileWriter writer(
            VectorSchemaRoot batch, DictionaryProvider dictionaries, Path file, CompressionCodec.Factory codecs)
            throws IOException {
        return new ArrowFileWriter(
                batch,
                dictionaries,
                FileChannel.open(file, StandardOpenOption.WRITE),
                Map.of(),
                IpcOption.DEFAULT,
                this == NONE ? NoCompressionCodec.Factory.INSTANCE : codecs,
                type);
    }
}
