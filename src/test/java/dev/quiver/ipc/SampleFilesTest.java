package dev.quiver.ipc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SampleFilesTest {
    private static final Map<String, String> CAUSES = Map.of(
            "empty",
            " is empty",
            "parquet",
            " is a Parquet file",
            "unsupported-type",
            " has an unsupported type in column '",
            "not-arrow",
            " is not Arrow IPC",
            "truncated",
            " is truncated",
            "feather-v1",
            " is a Feather V1 file",
            "corrupt",
            " is corrupt",
            "big-endian",
            " is big-endian");

    static Stream<Arguments> digests() throws IOException {
        return Samples.table("digests.tsv").stream().map(row -> Arguments.of(row[0], Long.parseLong(row[1])));
    }

    @ParameterizedTest
    @ValueSource(strings = {"everyday/", "reported/", "arrow-testing/"})
    void eachFileGivesItsExpectedCountsOrRefusal(String folder) throws IOException {
        List<String[]> expected = Samples.table(folder + "expected.tsv");
        for (String[] row : expected.subList(1, expected.size())) {
            Path file = Samples.path(folder + row[0]);
            // The unions from before Arrow 1.0 may be refused, but can be read.
            boolean readable = row[3].equals("-") || row[0].startsWith("0.17.1/");
            for (Mode mode : Mode.values()) {
                if (readable) {
                    // A stream that the caller gave ends at the first marker.
                    int parts = mode == Mode.STREAM && row[0].equals("three_streams.arrows") ? 3 : 1;
                    assertThat(counts(mode, file))
                            .as(row[0])
                            .containsExactly(Long.parseLong(row[1]) / parts, Long.parseLong(row[2]) / parts);
                } else {
                    assertThatThrownBy(() -> mode.read(file), row[0])
                            .isInstanceOf(ArrowFormatException.class)
                            .hasMessageStartingWith((mode == Mode.CHANNEL || mode == Mode.STREAM ? "The input" : file)
                                    + CAUSES.get(row[3]));
                }
            }
        }
    }

    /** Of rows and of batches. */
    private static long[] counts(Mode mode, Path file) throws IOException {
        try (RootAllocator allocator = new RootAllocator();
                IndexedReader reader = mode.open(file, allocator)) {
            long rows = 0;
            while (reader.loadNextBatch()) {
                rows += reader.getVectorSchemaRoot().getRowCount();
            }
            return new long[] {rows, reader.batchCount()};
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        arrow017_lz4.feather          | [0, 1, 2, 3, 4]
        empty_list_offset.arrow       | []
        java_sparse_union_unset.arrow | [1, null, 2.5]
        run_ends_v4.arrow             | [a, a, null, null, null]
            unknown_null_count.arrows     | [0, null, 2, 3]
        """)
    void reportedFilesGiveTheirFirstBatch(String name, String values) throws IOException {
        for (Mode mode : Mode.values()) {
            try (RootAllocator allocator = new RootAllocator();
                    IndexedReader reader = mode.open(Samples.path("reported/" + name), allocator)) {
                reader.loadNextBatch();
                FieldVector column = reader.getVectorSchemaRoot().getVector(0);
                assertThat(IntStream.range(0, column.getValueCount())
                                .mapToObj(column::getObject)
                                .toList())
                        .hasToString(values);
            }
        }
    }

    @Test
    void goingBackOverReplacedDictionariesReadsEachOnce(@TempDir Path folder) throws IOException {
        Path file = Samples.replacedDictionaries(folder.resolve("replaced"), 200);
        try (RootAllocator allocator = new RootAllocator();
                IndexedReader reader = ArrowFiles.open(file, allocator)) {
            for (int index = 199; index >= 0; index--) {
                reader.loadBatch(index);
                assertThat(reader.lookup(1).getVector()).hasToString("[" + index + "]");
            }
            assertThat(reader.bytesRead()).isLessThan(Files.size(file));
        }
    }

    @Test
    void goingBackOverDeltasCutsTheDictionaryShortAndReadsNothingTwice() throws IOException {
        Path file = Samples.path("types/deltas_of_large_strings.arrows");
        try (RootAllocator allocator = new RootAllocator();
                IndexedReader forwards = ArrowFiles.open(file, allocator);
                IndexedReader backwards = ArrowFiles.open(file, allocator)) {
            for (int index = 0; index < 3; index++) {
                forwards.loadBatch(index);
                backwards.loadBatch(2 - index);
                assertThat(backwards.lookup(0).getVector().getValueCount()).isEqualTo(5 - 2 * index);
            }
            assertThat(backwards.bytesRead()).isEqualTo(forwards.bytesRead());
        }
    }

    @ParameterizedTest
    @EnumSource
    void theCustomMetadataOfBatchesAndOfTheFooterAreGiven(Mode mode) throws IOException {
        try (RootAllocator allocator = new RootAllocator();
                IndexedReader reader = mode.open(Samples.path("types/metadata.arrow"), allocator)) {
            assertThat(reader.footerMetadata()).isEqualTo(Map.of("source", "é"));
            reader.loadNextBatch();
            assertThat(reader.batchMetadata()).isEqualTo(Map.of("offset", "7", "binary", "\uFFFD"));
            reader.loadNextBatch();
            assertThat(reader.batchMetadata()).isEmpty();
        }
    }

    @ParameterizedTest
    @MethodSource("digests")
    void valuesAreThoseThatPyarrowReads(String name, long digest) throws IOException {
        for (Mode mode : Mode.values()) {
            List<List<String>> batches = mode.read(Samples.path(name));
            CRC32 crc = new CRC32();
            batches.stream().flatMap(List::stream).forEach(row -> crc.update((row + "\n").getBytes(UTF_8)));
            assertThat(crc.getValue()).as(() -> mode + " gave " + batches).isEqualTo(digest);
        }
    }

    @ParameterizedTest
    @MethodSource("digests")
    void batchesLoadedBackwardsHaveTheSameValues(String name) throws IOException {
        List<List<String>> batches = Mode.OPEN.read(Samples.path(name));
        try (RootAllocator allocator = new RootAllocator();
                IndexedReader reader = ArrowFiles.map(Samples.path(name), allocator)) {
            for (int index = batches.size() - 1; index >= 0; index--) {
                reader.loadBatch(index);
                assertThat(new Values(reader).rows()).isEqualTo(batches.get(index));
            }
            assertThat(reader.batchCount()).isEqualTo(batches.size());
            assertThat(new Values(reader).batches())
                    .isEqualTo(batches.stream().skip(1).toList());
            assertThatThrownBy(() -> reader.loadBatch(batches.size())).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> reader.loadBatch(-1)).isInstanceOf(IndexOutOfBoundsException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "everyday/pandas_lz4.feather",
                "everyday/zstd.feather",
                "everyday/dict_deltas.arrow",
                "everyday/nested.arrow",
                "types/mixed.arrow",
                "types/mixed_lz4.arrows",
                "types/mixed_zstd.arrows",
                "types/deltas_of_views.arrow",
                "types/deltas_of_lists.arrows"
            })
    void runningOutOfMemoryAtAnyAllocationLeaksNothing(String name) throws IOException {
        Path file = Samples.path(name);
        List<List<String>> expected = Mode.OPEN.read(file);
        for (Mode mode : List.of(Mode.OPEN, Mode.MAP, Mode.STREAM)) {
            int failures = 0;
            for (long limit = 0; ; failures++) {
                try {
                    assertThat(mode.read(file, limit)).isEqualTo(expected);
                    break;
                } catch (OutOfMemoryException e) {
                    // Just enough for the allocation that failed, so that the next one to raise the peak fails.
                    limit = neededBytes(e);
                }
            }
            assertThat(failures).isGreaterThan(1);
        }
    }

    /** Arrow's message gives the size asked for first, and the bytes in use last. */
    private static long neededBytes(OutOfMemoryException e) {
        String[] numbers = e.getMessage().replaceAll("\\D+", " ").trim().split(" ", -1);
        return Long.parseLong(numbers[0]) + Long.parseLong(numbers[numbers.length - 1]);
    }
}
