package dev.quiver.ipc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.quiver.fixtures.Processes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowWriter;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The allocator is closed after each test, so any leak fails it. */
class FastCompressionTest {
    private final CompressionCodec codec = FastCompression.INSTANCE.createCodec(CodecType.LZ4_FRAME, 1);

    @TempDir
    Path folder;

    @AutoClose
    private final RootAllocator allocator = new RootAllocator();

    @ParameterizedTest
    @ValueSource(strings = {"everyday/pandas_lz4.feather", "types/linked_blocks_lz4.arrow", "everyday/zstd.feather"})
    void arrowsReaderGetsTheValuesOfPyarrowsFiles(String name) throws IOException {
        assertThat(read(Samples.path(name), FastCompression.INSTANCE)).isEqualTo(Mode.OPEN.read(Samples.path(name)));
    }

    @ParameterizedTest
    @CsvSource({
        "everyday/plain.arrow, LZ4_FRAME",
        "everyday/nested.arrow, LZ4_FRAME",
        "everyday/zero_rows.arrow, LZ4_FRAME",
        "types/linked_blocks_lz4.arrow, LZ4_FRAME",
        "everyday/plain.arrow, ZSTD",
        "everyday/plain.arrow, NO_COMPRESSION"
    })
    void whatArrowsWriterMakesIsReadByStockArrow(String name, CodecType type) throws IOException {
        Path copy = copy(Samples.path(name), type);
        assertThat(Mode.OPEN.read(Samples.path(name)))
                .isEqualTo(read(copy, CommonsCompressionFactory.INSTANCE))
                .isEqualTo(read(copy, FastCompression.INSTANCE));
    }

    @Test
    @Tag("slow")
    void whatArrowsWriterMakesIsReadByPyarrow() throws Exception {
        assumeTrue(Boolean.getBoolean("test.strict") || Processes.hasPyarrow(), "pyarrow is absent");
        String script =
                "import sys, pyarrow as p; a, b = (p.ipc.open_file(f).read_all() for f in sys.argv[1:]); print(a.equals(b))";
        for (Path file : List.of(
                Samples.path("everyday/nested.arrow"),
                Samples.path("everyday/zero_rows.arrow"),
                blankText(),
                Samples.path("types/linked_blocks_lz4.arrow"),
                Samples.ints(folder.resolve("ints"), 2, 100_000))) {
            assertThat(python(
                            script,
                            file.toString(),
                            copy(file, CodecType.LZ4_FRAME).toString()))
                    .isEqualTo("True");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void arrowsReaderRefusesAnyCorruptFrameWithoutALeak(boolean writtenByJava) throws IOException {
        Path file = writtenByJava
                ? copy(Samples.path("everyday/nested.arrow"), CodecType.LZ4_FRAME)
                : Samples.path("everyday/pandas_lz4.feather");
        String text = Files.readString(file, ISO_8859_1);
        String magic = "\4\"M\030";
        assertThat(text).contains(magic);
        for (int at = text.indexOf(magic); at >= 0; at = text.indexOf(magic, at + 1)) {
            byte[] bytes = text.getBytes(ISO_8859_1);
            bytes[at]++;
            // The stream inside the file, because a file reader that fails to open never closes its dictionaries.
            InputStream in = new ByteArrayInputStream(bytes, Long.BYTES, bytes.length);
            assertThatThrownBy(() -> values(new ArrowStreamReader(in, allocator, FastCompression.INSTANCE)))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("An LZ4 buffer is corrupt");
            assertThat(allocator.getAllocatedMemory()).isZero();
        }
    }

    @Test
    void noiseIsStoredPlainAndZerosTakeLittleMemory() {
        byte[] noise = new byte[100_000];
        new Random(1).nextBytes(noise);
        for (byte[] data : List.of(noise, new byte[noise.length], new byte[0])) {
            ArrowBuf stored = codec.compress(allocator, buffer(data));
            assertThat(stored.getLong(0)).isEqualTo(data == noise || data.length == 0 ? -1 : data.length);
            assertThat(allocator.getAllocatedMemory()).isLessThan(data == noise ? 2 * noise.length : 1024);
            try (ArrowBuf plain = codec.decompress(allocator, stored)) {
                byte[] result = new byte[(int) plain.writerIndex()];
                plain.getBytes(0, result);
                assertThat(result).isEqualTo(data);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "-2, claim to decompress to -2",
        "1099511627776, claim to decompress to 1099511627776",
        "999, outside its stated length",
        "1001, ends after 1000 of"
    })
    void aWrongLengthIsAnExceptionThatLeavesTheInputToItsOwner(long length, String cause) {
        try (ArrowBuf stored = codec.compress(allocator, buffer(new byte[1000]))) {
            stored.setLong(0, length);
            assertThatThrownBy(() -> codec.decompress(allocator, stored))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining(cause);
            assertThatThrownBy(() -> codec.decompress(allocator, stored.slice(0, 7)))
                    .hasMessageContaining("only 7 bytes");
        }
    }

    @Test
    void aFullAllocatorFailsCompressionCleanly() {
        ArrowBuf plain = buffer(new byte[1024]);
        allocator.setLimit(1024);
        assertThatThrownBy(() -> codec.compress(allocator, plain)).isInstanceOf(OutOfMemoryException.class);
    }

    @Test
    void aReleasedBufferIsNotRead() {
        ArrowBuf stored = codec.compress(allocator, buffer(new byte[1000]));
        stored.close();
        assertThatThrownBy(() -> codec.decompress(allocator, stored)).hasMessageContaining("Ref count");
    }

    private ArrowBuf buffer(byte[] data) {
        ArrowBuf buffer = allocator.buffer(data.length);
        buffer.writeBytes(data);
        return buffer;
    }

    /** Two null values, then two empty ones: either way the column's data has no bytes. */
    private Path blankText() throws IOException {
        Path file = folder.resolve("blank");
        try (VarCharVector text = new VarCharVector("text", allocator);
                VectorSchemaRoot root = VectorSchemaRoot.of(text);
                ArrowWriter writer =
                        new ArrowFileWriter(root, null, Channels.newChannel(Files.newOutputStream(file)))) {
            root.setRowCount(2);
            writer.writeBatch();
            text.setSafe(0, new byte[0]);
            text.setSafe(1, new byte[0]);
            writer.writeBatch();
        }
        return file;
    }

    private List<List<String>> read(Path file, CompressionCodec.Factory codecs) throws IOException {
        return values(new ArrowFileReader(FileChannel.open(file), allocator, codecs));
    }

    private static List<List<String>> values(ArrowReader reader) throws IOException {
        try (reader) {
            return new Values(reader).batches();
        }
    }

    private Path copy(Path file, CodecType type) throws IOException {
        Path copy = folder.resolve("copy");
        try (ArrowReader reader = ArrowFiles.open(file, allocator);
                ArrowWriter writer = new ArrowFileWriter(
                        reader.getVectorSchemaRoot(),
                        reader,
                        FastChannels.newChannel(Files.newOutputStream(copy)),
                        null,
                        IpcOption.DEFAULT,
                        FastCompression.INSTANCE,
                        type)) {
            while (reader.loadNextBatch()) {
                writer.writeBatch();
            }
        }
        return copy;
    }

    private static String python(String script, String first, String second) throws Exception {
        return Processes.output(Processes.command("python3", "-c", script, first, second))
                .strip();
    }
}
