package dev.quiver.ipc;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.extension.OpaqueType;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.ArrowWriter;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.ExtensionTypeRegistry;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Arrow Java writes is read back the same, which also shows that loaded vectors are fit to be written. */
class JavaWriterTest {
    @TempDir
    Path folder;

    @AutoClose
    private final RootAllocator allocator = new RootAllocator();

    @ParameterizedTest
    @CsvSource({
        "everyday/nested.arrow, NO_COMPRESSION",
        "everyday/nested.arrow, ZSTD",
        "everyday/polars_views.arrow, LZ4_FRAME",
        "everyday/polars_categorical.arrow, ZSTD",
        "everyday/zero_rows.arrow, LZ4_FRAME",
        "types/replaced.arrows, NO_COMPRESSION"
    })
    void aCopyMadeByArrowJavaHasTheSameValues(String name, CodecType codec) throws IOException {
        Path copy = folder.resolve("copy");
        try (IndexedReader reader = ArrowFiles.map(Samples.path(name), allocator);
                FileChannel out = create(copy);
                ArrowWriter writer = codec == CodecType.NO_COMPRESSION
                        ? new ArrowStreamWriter(reader.getVectorSchemaRoot(), reader, out)
                        : new ArrowFileWriter(
                                reader.getVectorSchemaRoot(),
                                reader,
                                out,
                                null,
                                IpcOption.DEFAULT,
                                CommonsCompressionFactory.INSTANCE,
                                codec,
                                Optional.empty())) {
            while (reader.loadNextBatch()) {
                writer.writeBatch();
            }
        }
        assertThat(Mode.OPEN.read(copy)).isEqualTo(Mode.OPEN.read(Samples.path(name)));
    }

    @Test
    void aRegisteredExtensionTypeGetsItsOwnVector() throws IOException {
        OpaqueType type = new OpaqueType(MinorType.INT.getType(), "ticket", "test");
        Path file = folder.resolve("extension");
        ExtensionTypeRegistry.register(type);
        try {
            try (FieldVector vector = Field.nullable("t", type).createVector(allocator);
                    FileChannel out = create(file)) {
                ((IntVector) ((ExtensionTypeVector<?>) vector).getUnderlyingVector()).setSafe(1, 7);
                vector.setValueCount(2);
                try (ArrowWriter writer = new ArrowFileWriter(VectorSchemaRoot.of(vector), null, out)) {
                    writer.writeBatch();
                }
            }
            try (IndexedReader reader = ArrowFiles.open(file, allocator)) {
                assertThat(new Values(reader).batches()).containsExactly(List.of("{null}", "{07000000}"));
                assertThat(reader.getVectorSchemaRoot().getVector(0)).isInstanceOf(ExtensionTypeVector.class);
            }
        } finally {
            ExtensionTypeRegistry.unregister(type);
        }
    }

    private static FileChannel create(Path file) throws IOException {
        return FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    }
}
