package dev.quiver.bench.job.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.quiver.bench.Outside;
import dev.quiver.bench.job.Jobs;
import dev.quiver.bench.job.batch.JobSetup;
import dev.quiver.bench.job.batch.Passes;
import dev.quiver.bench.measure.Contender;
import dev.quiver.ipc.ArrowFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class DatasetTest {
    private static final Workload SMALL =
            Typed.workload("rows", "1000", "rows-per-batch", "300", "columns", "2", "nulls", "10%");

    @ParameterizedTest
    @ValueSource(strings = {"int", "long", "float", "double", "binary"})
    void generatesTheShapeAskedForAndEveryValueStyleAgrees(String type) throws IOException {
        try (Dataset data = Dataset.generate(SMALL.with(Workload.TYPE, Workload.TYPE.parse(type)))
                .head(Dataset.ALL_BATCHES, ReaderStyle.GET, Selection.ALL)) {
            List<Object> values = values(data.file());

            assertThat(List.of(data.rows(), data.batches(), data.columns())).containsExactly(1000L, 4, 2);
            assertThat(values).filteredOn("null"::equals).hasSize(200);
            assertThat(Set.copyOf(values)).hasSizeGreaterThan(1700);
            assertThat(checksum(data.file(), "Arena", Source.HEAP, ReaderStyle.HOLDER))
                    .isEqualTo(data.checksum());
            assertThat(checksum(data.file(), "Arena", Source.OFF_HEAP, ReaderStyle.VIEW))
                    .isEqualTo(data.checksum());
        }
    }

    @Test
    void aSourceInMemoryReadsAcrossItsChunks() throws IOException {
        try (Dataset data = Dataset.generate(Typed.workload("rows", "20000", "batch-size", "3m"))) {
            assertThat(Files.size(data.file())).isGreaterThan(MemoryChannel.CHUNK_BYTES);
            for (Source source : Source.values()) {
                assertThat(checksum(data.file(), "Unsafe", source, ReaderStyle.CHECKSUM))
                        .isEqualTo(data.checksum());
            }
        }
    }

    @Test
    void oneChangedByteChangesTheChecksum(@TempDir Path folder) throws IOException {
        try (Dataset data = Dataset.generate(SMALL)) {
            byte[] bytes = Files.readAllBytes(data.file());
            bytes[bytes.length / 2]++;

            assertThat(checksum(
                            Files.write(folder.resolve("changed"), bytes), "Arena", Source.FILE, ReaderStyle.CHECKSUM))
                    .isNotEqualTo(data.checksum());
        }
    }

    @ParameterizedTest
    @MethodSource("soundFiles")
    void theCeilingAndTheMappingReadWhatAnAllocatorReads(Path file) throws IOException {
        try (Dataset data = Dataset.of(file)) {
            for (String name : List.of("Arena:fill=poison", "ceiling:fill=poison", "map")) {
                assertThat(checksum(file, name, Source.OFF_HEAP, ReaderStyle.CHECKSUM))
                        .as(name)
                        .isEqualTo(data.checksum());
            }
        }
    }

    @ParameterizedTest
    @MethodSource("soundFiles")
    void rebatchingKeepsEveryValueAndTheFile(Path file) throws IOException {
        byte[] before = Files.readAllBytes(file);
        if (file.toString().matches(".*(duplicate_fieldnames|generated_union).*")) {
            assertThatThrownBy(() -> Dataset.of(file).copy(Workload.DEFAULT.with(Workload.ROWS_PER_BATCH, 1000)))
                    .hasMessageMatching("Column '\\w+' .* cannot re-batch.*");
            return;
        }
        try (Dataset original = Dataset.of(file)) {
            for (int rows : original.isEmpty() ? new int[0] : new int[] {7, 333}) {
                try (Dataset copy = original.copy(Typed.workload("rows-per-batch", "" + rows))) {
                    assertThat(copy.batches()).isEqualTo((original.rows() + rows - 1) / rows);
                    assertThat(values(copy.file())).isEqualTo(values(file));
                }
            }
        }
        assertThat(file).hasBinaryContent(before);
    }

    static Stream<Path> soundFiles() throws IOException {
        List<Path> files = new ArrayList<>();
        for (String name : List.of("everyday", "arrow-testing")) {
            Path folder = Outside.data(name);
            Files.readAllLines(folder.resolve("expected.tsv")).stream()
                    .filter(line -> line.endsWith("\t-"))
                    .forEach(line -> files.add(folder.resolve(line.substring(0, line.indexOf('\t')))));
        }
        return files.stream();
    }

    private static String checksum(Path file, String allocator, Source source, ReaderStyle style) throws IOException {
        Workload workload = Workload.DEFAULT
                .with(Workload.SOURCE, source)
                .with(Workload.READER, style)
                .with(Workload.DESERIALIZER, Deserializer.QUIVER);
        return Passes.checksum(Jobs.READ, new JobSetup(file, Dataset.ALL_BATCHES, Contender.of(allocator), workload));
    }
    /** Row by row, as text. */
    private static List<Object> values(Path file) throws IOException {
        List<Object> values = new ArrayList<>();
        try (BufferAllocator allocator = Dataset.plainAllocator();
                ArrowReader reader = ArrowFiles.open(file, allocator)) {
            VectorSchemaRoot batch = reader.getVectorSchemaRoot();
            while (reader.loadNextBatch()) {
                for (int row = 0; row < batch.getRowCount(); row++) {
                    for (FieldVector vector : batch.getFieldVectors()) {
                        values.add(text(decoded(vector, row, reader)));
                    }
                }
            }
        }
        return values;
    }

    private static Object decoded(FieldVector vector, int row, ArrowReader reader) {
        DictionaryEncoding encoding = vector.getField().getDictionary();
        if (encoding == null || vector.isNull(row)) {
            return vector.getObject(row);
        }
        return reader.lookup(encoding.getId()).getVector().getObject((int)
                ((BaseIntVector) vector).getValueAsLong(row));
    }

    private static String text(Object value) {
        if (value instanceof Collection<?> items) {
            return items.stream().map(DatasetTest::text).toList().toString();
        }
        if (value instanceof Map<?, ?> fields) {
            return text(fields.values());
        }
        return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value);
    }
}
