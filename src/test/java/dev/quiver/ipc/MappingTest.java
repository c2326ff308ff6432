package dev.quiver.ipc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.quiver.fixtures.Processes;
import dev.quiver.internal.os.ProcFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.util.TransferPair;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class MappingTest {
    private static final int ROWS = 10_000;

    @TempDir
    Path folder;

    private final RootAllocator allocator = new RootAllocator();
    private Path file;

    @BeforeEach
    void writeFile() throws IOException {
        file = Samples.ints(folder.resolve("ints.arrow"), 3, ROWS);
    }

    @AfterEach
    void nothingIsLeft() throws IOException {
        allocator.close();
        assertThat(mappings()).isEmpty();
    }

    @Test
    void aNameThatTheLocaleCannotSpellIsTheFileThatOpenReads(@TempDir Path own) throws Exception {
        String copy = "cp \"$0\" \"$1/a+b %41 $(printf '\\377')\"";
        Processes.output(Processes.command("sh", "-c", copy, Samples.path("everyday/plain.arrow"), own));
        try (Stream<Path> files = Files.list(own)) {
            Path file = files.findFirst().orElseThrow();
            assertThat(Mode.MAP.read(file)).isEqualTo(Mode.OPEN.read(file));
        }
    }

    @Test
    void vectorsPointIntoTheMappingAndCountAgainstTheLimit() throws IOException {
        try (IndexedReader reader = ArrowFiles.map(file, allocator)) {
            reader.loadBatch(1);
            String[] range = mappings().get(0).split("[- ]", 3);
            assertThat(ints(reader).getDataBufferAddress())
                    .isBetween(Long.parseLong(range[0], 16), Long.parseLong(range[1], 16));
            assertThat(allocator.getAllocatedMemory()).isEqualTo(reader.bytesRead());

            allocator.setLimit(ROWS);
            assertThatThrownBy(reader::loadNextBatch).isInstanceOf(OutOfMemoryException.class);
        }
    }

    @Test
    void aTransferredVectorOutlivesTheReaderAndItsAllocator() throws IOException {
        TransferPair transfer;
        try (BufferAllocator child = allocator.newChildAllocator("reader", 0, Long.MAX_VALUE);
                IndexedReader reader = ArrowFiles.map(file, child)) {
            reader.loadBatch(2);
            transfer = ints(reader).getTransferPair(allocator);
            transfer.transfer();
        }
        Files.delete(file);
        try (IntVector kept = (IntVector) transfer.getTo()) {
            assertThat(kept.get(ROWS - 1)).isEqualTo(3 * ROWS - 1);
            assertThat(mappings()).hasSize(1);
        }
    }

    @Test
    void writingChangesNeitherTheFileNorTheBatchWhenLoadedAgain() throws IOException {
        byte[] before = Files.readAllBytes(file);
        assertThat(file.toFile().setReadOnly()).isTrue();
        try (IndexedReader reader = ArrowFiles.map(file, allocator)) {
            reader.loadBatch(0);
            ints(reader).set(5, -1);
            ints(reader).setNull(6);
            ints(reader).setSafe(2 * ROWS, -2);
            assertThat(ints(reader).get(5)).isEqualTo(-1);

            reader.loadBatch(0);
            assertThat(ints(reader).get(5)).isEqualTo(5);
            assertThat(ints(reader).get(6)).isEqualTo(6);
        }
        assertThat(file).hasBinaryContent(before);
    }

    @Test
    void aVectorWhoseBufferWasPaddedCanGrow() throws IOException {
        Path padded = folder.resolve("padded.arrows");
        try (Forged stream = new Forged(padded)) {
            stream.schema(0, 0)
                    .batch(1, 4096, 4096, Forged.UNCOMPRESSED)
                    .number(7)
                    .zeros(4088);
        }
        try (IndexedReader reader = ArrowFiles.map(padded, allocator)) {
            reader.loadNextBatch();
            BigIntVector longs = (BigIntVector) reader.getVectorSchemaRoot().getVector(0);
            longs.setSafe(1000, 8);
            assertThat(longs.get(0)).isEqualTo(7);
        }
    }

    @Test
    void compressedBatchesAreNeverMapped() throws IOException {
        Path compressed = Files.copy(Samples.path("everyday/zstd.feather"), folder.resolve("zstd.feather"));
        try (IndexedReader reader = ArrowFiles.map(compressed, allocator)) {
            assertThat(reader.loadNextBatch()).isTrue();
            assertThat(mappings()).isEmpty();
        }
    }

    @Test
    void aFileThatShrinksIsRefusedAtTheNextBatch() throws IOException {
        try (IndexedReader copying = ArrowFiles.open(file, allocator);
                IndexedReader mapping = ArrowFiles.map(file, allocator);
                FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            copying.loadNextBatch();
            mapping.loadNextBatch();
            channel.truncate(channel.size() / 2);
            for (IndexedReader reader : List.of(copying, mapping)) {
                assertThatThrownBy(reader::loadNextBatch)
                        .isInstanceOf(ArrowFormatException.class)
                        .hasMessageContaining("shrank");
            }
        }
    }

    @Test
    void aFileLargerThanMemoryIsReadAtAnyBatch() throws IOException {
        long batchBytes = 3L << 30;
        int batches = (int) (2 * ProcFiles.meminfo("MemTotal") / batchBytes) + 2;
        Path huge = sparse(batches, batchBytes);
        try (IndexedReader reader = ArrowFiles.map(huge, allocator)) {
            assertThat(reader.batchCount()).isEqualTo(batches);
            for (int index : new int[] {batches - 1, 0, 1}) {
                reader.loadBatch(index);
                assertThat(lastLong(reader)).isEqualTo(index + 1);
                assertThat(mappings()).hasSize(1);
            }
        }
    }

    @Test
    void batchesThatCrossWindowsAreWhole() throws IOException {
        try (IndexedReader reader = ArrowFiles.map(sparse(20, 10 << 20), allocator)) {
            for (int index = 0; index < 20; index++) {
                assertThat(reader.loadNextBatch()).isTrue();
                assertThat(lastLong(reader)).isEqualTo(index + 1);
                assertThat(mappings()).hasSize(1);
            }
        }
    }

    @Test
    @Tag("slow")
    void aBatchAboveTwoGibibytesCanBeCopiedToo() throws IOException {
        try (IndexedReader reader = ArrowFiles.open(sparse(1, (2L << 30) + 64), allocator)) {
            assertThat(reader.loadNextBatch()).isTrue();
            assertThat(lastLong(reader)).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void batchesThatFaultTooOftenAreCopiedIntoTheAllocatorUntilOneIsKept(boolean elsewhere) throws IOException {
        Path small = Samples.ints(folder.resolve("small.arrow"), 100, ROWS);
        try (BufferAllocator other = allocator.newChildAllocator("other", 0, Long.MAX_VALUE);
                IndexedReader reader = ArrowFiles.map(small, allocator);
                IntVector kept = new IntVector("kept", elsewhere ? other : allocator)) {
            for (int batch = 0; batch < 80; batch++) {
                reader.loadNextBatch();
                assertThat(ints(reader).get(ROWS - 1)).isEqualTo((batch + 1) * ROWS - 1);
                ints(reader).getDataBuffer().setZero(0, ROWS * Integer.BYTES);
            }
            reader.loadBatch(79);
            assertThat(isMapped(ints(reader))).isFalse();
            ints(reader).makeTransferPair(kept).transfer();
            reader.loadNextBatch();
            assertThat(isMapped(ints(reader))).isTrue();
            assertThat(kept.get(0)).isEqualTo(79 * ROWS);
        }
    }

    @Test
    void batchesThatAreKeptShareAWindowInAnyOrder() throws Exception {
        List<Integer> order = IntStream.range(0, 2000).boxed().collect(Collectors.toList());
        Collections.shuffle(order, new Random(1));

        assertThat(mappingsWhileKeeping(Samples.ints(folder.resolve("tiny.arrow"), 2000, 4), order))
                .isOne();
    }

    /** One batch that is loaded again and again needs a new mapping each time. */
    @Test
    void nearTheKernelsBoundBatchesAreCopied() throws Exception {
        long most = ProcFiles.mostMappings() / 4;
        assumeTrue(most < 20_000, "vm.max_map_count has been raised");

        assertThat(mappingsWhileKeeping(
                        Samples.ints(folder.resolve("tiny.arrow"), 2, 4), Collections.nCopies((int) most + 100, 1)))
                .isEqualTo(most);
    }

    private int mappingsWhileKeeping(Path path, List<Integer> indices) throws Exception {
        List<ValueVector> kept = new ArrayList<>();
        try (IndexedReader reader = ArrowFiles.map(path, allocator)) {
            for (int index : indices) {
                reader.loadBatch(index);
                assertThat(ints(reader).get(0)).isEqualTo(4 * index);
                TransferPair pair = ints(reader).getTransferPair(allocator);
                pair.transfer();
                kept.add(pair.getTo());
            }
            return mappings().size();
        } finally {
            AutoCloseables.close(kept);
        }
    }

    private boolean isMapped(IntVector vector) throws IOException {
        return mappings().stream()
                .map(line -> line.split("[- ]", 3))
                .anyMatch(range -> vector.getDataBufferAddress() >= Long.parseLong(range[0], 16)
                        && vector.getDataBufferAddress() < Long.parseLong(range[1], 16));
    }

    @Test
    void aFileThatCannotBeMappedIsCopied() throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(folder.resolve("a.zip"), Map.of("create", "true"))) {
            Path inside = Files.copy(file, zip.getPath("ints.arrow"));
            assertThat(Mode.MAP.read(inside)).isEqualTo(Mode.OPEN.read(file));
        }
    }

    /** Each batch is zeros, then its number. */
    private Path sparse(int batches, long batchBytes) throws IOException {
        Path path = folder.resolve("sparse.arrows");
        try (Forged stream = new Forged(path)) {
            stream.schema(0, 0);
            for (int batch = 1; batch <= batches; batch++) {
                stream.batch(batchBytes / 8, batchBytes, batchBytes, Forged.UNCOMPRESSED)
                        .zeros(batchBytes - 8)
                        .number(batch);
            }
        }
        return path;
    }

    private static long lastLong(IndexedReader reader) throws IOException {
        BigIntVector longs = (BigIntVector) reader.getVectorSchemaRoot().getVector(0);
        return longs.get(longs.getValueCount() - 1);
    }

    private static IntVector ints(IndexedReader reader) throws IOException {
        return (IntVector) reader.getVectorSchemaRoot().getVector(0);
    }

    private List<String> mappings() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains(folder.getFileName().toString()))
                .toList();
    }
}
