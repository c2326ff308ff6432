package dev.quiver.ipc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.quiver.fixtures.Processes;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowWriter;
import org.apache.arrow.vector.util.SchemaChangeRuntimeException;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Seeded tables of nested, sliced and empty columns, from both writers. Every value must come back. */
class RandomTablesTest {
    private static final int SEEDS = Integer.getInteger("test.tables.seeds", 300);

    @TempDir
    Path folder;

    private final SoftAssertions softly = new SoftAssertions();

    @Test
    void whatArrowJavaWritesIsRead() throws IOException {
        for (int seed = 0; seed < SEEDS; seed++) {
            Path file = folder.resolve(seed + ".arrow");
            check(file, write(file, new Random(seed * 7919L)));
        }
        softly.assertAll();
    }

    @Test
    @Tag("slow")
    void whatPyarrowWritesIsRead() throws Exception {
        assumeTrue(Boolean.getBoolean("test.strict") || Processes.hasPyarrow(), "pyarrow is absent");
        Processes.output(Processes.command("python3", "-B", Samples.path("random_tables.py"), folder, SEEDS));
        int checked = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            Path file = folder.resolve(seed + ".arrow");
            if (Files.exists(file)) {
                if (arrowJavaHolds(file)) {
                    check(file, Files.readAllLines(folder.resolve(seed + ".txt")));
                    SelectionTest.check(file, new Random(seed));
                    checked++;
                } else {
                    softly.assertThatThrownBy(() -> Mode.OPEN.read(file))
                            .hasMessageContainingAll("has an unsupported type in column", "Union");
                }
            }
        }
        softly.assertAll();
        assertThat(checked).isGreaterThan(SEEDS * 4 / 5);
    }

    private void check(Path file, List<String> expected) {
        for (Mode mode : Mode.values()) {
            softly.assertThatCode(() -> assertThat(mode.read(file).stream().flatMap(List::stream))
                            .containsExactlyElementsOf(expected))
                    .as("seed %s, %s", file.getFileName(), mode)
                    .doesNotThrowAnyException();
        }
    }

    /** It has no vector for a union in some kinds of list. */
    private static boolean arrowJavaHolds(Path file) throws IOException {
        RootAllocator allocator = new RootAllocator();
        boolean isFile = Files.readAllBytes(file)[0] == 'A';
        try (ArrowReader reader = isFile
                ? new ArrowFileReader(FileChannel.open(file), allocator)
                : new ArrowStreamReader(FileChannel.open(file), allocator)) {
            return reader.getVectorSchemaRoot() != null;
        } catch (SchemaChangeRuntimeException e) {
            return false;
        }
    }

    /** Writes a slice, which may be empty or all, and returns its rows. */
    private static List<String> write(Path file, Random random) throws IOException {
        RandomColumn column = new RandomColumn(random, random.nextInt(3) * 0.3);
        int length = random.nextInt(4) * 7;
        int from = random.nextBoolean() ? 0 : random.nextInt(length + 1);
        int to = random.nextBoolean() ? length : random.nextInt(from, length + 1);

        List<String> rows = new ArrayList<>();
        // Not closed, because a slice that fails leaks.
        RootAllocator allocator = new RootAllocator();
        try (FieldVector vector = column.field("x", 3).createVector(allocator)) {
            for (int row = 0; row < length; row++) {
                rows.add("{" + column.set(vector, row) + "}");
            }
            vector.setValueCount(length);
            VectorSchemaRoot all = VectorSchemaRoot.of(vector);
            VectorSchemaRoot part = all;
            try {
                part = to - from == length ? all : all.slice(from, to - from);
                rows = rows.subList(from, to);
            } catch (IndexOutOfBoundsException e) {
                // Arrow cannot slice a large list that has no values, so all is written.
            }
            try (VectorSchemaRoot root = part;
                    ArrowWriter writer = Samples.randomWriter(root, file, random)) {
                writer.writeBatch();
            }
        }
        return rows;
    }
}
