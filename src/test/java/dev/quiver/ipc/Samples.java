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
import org.apache.arrow.vector.ipc.ArrowFileWriter;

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
