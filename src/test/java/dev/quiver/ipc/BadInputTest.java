package dev.quiver.ipc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BadInputTest {
    @TempDir
    Path folder;

    @Test
    void aMissingFileOrADirectoryIsNamed() {
        assertRefused(folder.resolve("absent.arrow"), "absent.arrow does not exist");
        assertRefused(folder, "is a directory");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void controlCharactersInANameDoNotReachTheTerminal() {
        assertRefused(folder.resolve("a\n\033[2Jb"), "a??[2Jb does not exist");
    }

    @Test
    void dataFromBeforeArrow08AreCalledOldAndNotCorrupt() throws IOException {
        Path file = folder.resolve("old.arrows");
        try (Forged forged = new Forged(file)) {
            forged.version(MetadataVersion.V3).schema(0, 0);
        }
        assertRefused(file, "has metadata version V3");
    }

    @Test
    void aGzippedFileIsNamedAsSuch() throws IOException {
        Path file = folder.resolve("data.arrow.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
            Files.copy(Samples.path("everyday/plain.arrow"), out);
        }
        assertRefused(file, "is a gzip file");
    }

    @ParameterizedTest
    @CsvSource({
        "deltas, dictionary deltas of Struct",
        "decimal64, 64-bit decimals",
        "empty_binary, binaries of fixed size 0",
        "struct_member, 'price.b'",
        "twin_members, 'price.b'",
        "twin_names, two members of the same name"
    })
    void aTypeThatArrowJavaWouldMisreadIsRefusedByColumn(String sample, String cause) {
        assertRefused(Samples.path("types/refused_" + sample + ".arrows"), "unsupported type in column 'price'", cause);
    }

    @ParameterizedTest
    @CsvSource({
        "everyday/dict_deltas.arrow, OPEN",
        "everyday/dict_deltas.arrows, OPEN",
        "everyday/dict_deltas.arrow, STREAM",
        "everyday/dict_deltas.arrows, STREAM"
    })
    void aCutAnywhereButBetweenMessagesIsCalledTruncation(String name, Mode mode) throws IOException {
        byte[] whole = Files.readAllBytes(Samples.path(name));
        int readable = 0;
        for (int length = 1; length < whole.length; length++) {
            try {
                mode.read(Files.write(folder.resolve("cut" + length), Arrays.copyOf(whole, length)));
                readable++;
            } catch (ArrowFormatException e) {
                assertThat(e).hasMessageContaining(" is truncated: ");
            }
        }
        // The schema, three dictionaries and three batches.
        assertThat(readable).isEqualTo(name.endsWith("s") ? 7 : 0);
    }

    @Test
    void theBatchesBeforeACutCanBeRead() throws IOException {
        try (RootAllocator allocator = new RootAllocator();
                IndexedReader reader = ArrowFiles.open(Samples.path("everyday/truncated.arrows"), allocator)) {
            assertThatThrownBy(reader::batchCount).hasMessageContaining("truncated");
            reader.loadBatch(1);
            assertThat(reader.getVectorSchemaRoot().getRowCount()).isEqualTo(250);
            assertThatThrownBy(reader::loadNextBatch).hasMessageContaining("truncated");
            assertThat(allocator.getAllocatedMemory()).isZero();
        }
    }

    @Test
    void aBatchThatDidNotFitIsLoadedOnceThereIsRoom() throws IOException {
        Path file = Samples.path("everyday/dict_deltas.arrows");
        try (RootAllocator allocator = new RootAllocator(0);
                IndexedReader reader = ArrowFiles.open(file, allocator)) {
            assertThatThrownBy(reader::loadNextBatch).isInstanceOf(OutOfMemoryException.class);
            allocator.setLimit(Long.MAX_VALUE);
            assertThat(new Values(reader).batches()).isEqualTo(Mode.OPEN.read(file));
        }
    }

    @Test
    void aRefusedChannelIsClosed() throws IOException {
        try (RootAllocator allocator = new RootAllocator();
                SeekableByteChannel channel = Files.newByteChannel(Samples.path("everyday/table.csv"))) {
            assertThatThrownBy(() -> ArrowFiles.open(channel, allocator)).isInstanceOf(ArrowFormatException.class);
            assertThat(channel.isOpen()).isFalse();
        }
    }

    @Test
    void aClosedReaderLoadsNothingAndMayBeClosedAgain() throws IOException {
        try (RootAllocator allocator = new RootAllocator()) {
            IndexedReader reader = ArrowFiles.map(Samples.path("types/mixed.arrow"), allocator);
            reader.loadNextBatch();
            reader.close();
            reader.close();
            assertThatThrownBy(reader::loadNextBatch).isInstanceOf(ClosedChannelException.class);
        }
    }

    private static void assertRefused(Path file, String... causes) {
        for (Mode mode : List.of(Mode.OPEN, Mode.MAP)) {
            assertThatThrownBy(() -> mode.read(file))
                    .isInstanceOf(ArrowFormatException.class)
                    .hasMessageContainingAll(causes);
        }
    }
}
