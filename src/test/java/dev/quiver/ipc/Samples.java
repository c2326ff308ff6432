package dev.quiver.ipc;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Finds and makes the files that tests read. */
final class Samples {
    private static final Path ROOT = Path.of(System.getProperty("test.root"));

    private Samples() {}

    /** Skips the test if the file is one of Arrow's own and those are absent. */
    static Path path(String name) {
        if (!name.startsWith("arrow-testing")) {
            return ROOT.resolve("src/test/resources").resolve(name);
        }
        Path file = ROOT.resolve("../shared/data").resolve(name);
        assumeTrue(Boolean.getBoolean("test.strict") || Files.exists(file), file + " is absent");
        return file;
    }

    static List<String[]> table(String name) throws IOException {
        return Files.readAllLines(path(name)).stream()
                .map(line -> line.split("\t", -1))
                .toList();
    }

    /** A stream whose every batch has one row, and a new dictionary of one entry: the batch's index. */
    static Path replacedDictionaries(Path file, int batches) throws IOException {
        DictionaryEncoding encoding = new DictionaryEncoding(1, false, null);
        try (BufferAllocator allocator = new RootAllocator();
                IntVector entries = new IntVector("entries", allocator);
                IntVector indices =
                        new IntVector("n", new FieldType(true, encoding.getIndexType(), encoding), allocator);
                ArrowStreamWriter writer = new ArrowStreamWriter(
                        oneRow(indices),
                        new MapDictionaryProvider(new Dictionary(entries, encoding)),
                        Files.newOutputStream(file))) {
            for (int batch = 0; batch < batches; batch++) {
                entries.setSafe(0, batch);
                entries.setValueCount(1);
                writer.writeBatch();
            }
        }
        return file;
    }

    private static VectorSchemaRoot oneRow(IntVector vector) {
        vector.setSafe(0, 0);
        vector.setValueCount(1);
        return VectorSchemaRoot.of(vector);
    }

    /** Has Arrow Java write a column of ints that count up from 0 through all batches. */
    static Path ints(Path file, int batches, int rows) throws IOException {
        try (BufferAllocator allocator = new RootAllocator();
                IntVector vector = new IntVector("n", allocator);
                FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            VectorSchemaRoot root = VectorSchemaRoot.of(vector);
            vector.allocateNew(rows);
            try (ArrowFileWriter writer = new ArrowFileWriter(root, null, channel)) {
                for (int batch = 0; batch < batches; batch++) {
                    for (int row = 0; row < rows; row++) {
                        vector.set(row, batch * rows + row);
                    }
                    root.setRowCount(rows);
                    writer.writeBatch();
                }
            }
        }
        return file;
    }
}
