package program;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.StringJoiner;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;

/**
 * Builds one table again and again with {@code setSafe}, on stock Arrow's API alone. Its arguments are the table, the
 * seconds to run for, and perhaps {@code presized}. It prints one line of JSON, with the speed of the second half.
 */
public final class Tables {
    private static final byte[][] CITIES = texts(64, 1);
    private static final byte[][] NOTES = texts(1024, 12);

    private Tables() {}

    public static void main(String[] args) throws IOException {
        long nanos = (long) (Double.parseDouble(args[1]) * 1e9);
        boolean presized = args.length > 2;
        try (BufferAllocator allocator = new RootAllocator()) {
            long start = System.nanoTime();
            long bytes = build(args[0], allocator, presized);
            long coldNanos = System.nanoTime() - start;
            while (System.nanoTime() - start < nanos / 2) {
                build(args[0], allocator, presized);
            }
            start = System.nanoTime();
            int rounds = 0;
            do {
                build(args[0], allocator, presized);
                rounds++;
            } while (System.nanoTime() - start < nanos / 2);
            System.out.printf(
                    Locale.ROOT,
                    "{\"bytes\": %d, \"coldMillis\": %.1f, \"mbps\": %.0f, \"peakMib\": %d}%n",
                    bytes,
                    coldNanos / 1e6,
                    1e3 * rounds * bytes / (System.nanoTime() - start),
                    residentMib("VmHWM"));
        }
    }

    static long residentMib(String field) throws IOException {
        String status = Files.readString(Path.of("/proc/self/status"));
        int at = status.indexOf(field) + field.length() + 1;
        return Long.parseLong(status.substring(at, status.indexOf("kB", at)).strip()) >> 10;
    }

    /** Returns the size of the table. */
    static long build(String table, BufferAllocator allocator, boolean presized) {
        return switch (table) {
            case "orders" -> orders(allocator, 1_000_000, presized);
            case "few-orders" -> orders(allocator, 65_536, presized);
            case "binaries" -> columns(allocator, 1, 140_000, 1024, presized);
            case "columns" -> columns(allocator, 256, 13_000, 100, presized);
            default -> throw new IllegalArgumentException(table);
        };
    }

    private static long orders(BufferAllocator allocator, int rows, boolean presized) {
        try (BigIntVector id = new BigIntVector("id", allocator);
                IntVector count = new IntVector("count", allocator);
                Float8Vector price = new Float8Vector("price", allocator);
                VarCharVector city = new VarCharVector("city", allocator);
                VarCharVector note = new VarCharVector("note", allocator)) {
            List<FieldVector> vectors = List.of(id, count, price, city, note);
            if (presized) {
                List.of(id, count, price).forEach(vector -> vector.allocateNew(rows));
                city.allocateNew(8L * rows, rows);
                note.allocateNew(90L * rows, rows);
            } else {
                vectors.forEach(FieldVector::allocateNew);
            }
            for (int row = 0; row < rows; row++) {
                id.setSafe(row, row);
                count.setSafe(row, row & 127);
                price.setSafe(row, row * 0.25);
                city.setSafe(row, CITIES[row * 31 & 63]);
                note.setSafe(row, NOTES[row * 31 & 1023]);
            }
            return finish(vectors, rows);
        }
    }

    private static long columns(BufferAllocator allocator, int count, int rows, int valueBytes, boolean presized) {
        VarBinaryVector[] vectors = new VarBinaryVector[count];
        for (int column = 0; column < count; column++) {
            vectors[column] = new VarBinaryVector("column", allocator);
            if (presized) {
                vectors[column].allocateNew((long) rows * valueBytes, rows);
            } else {
                vectors[column].allocateNew();
            }
        }
        byte[] value = new byte[valueBytes];
        for (int row = 0; row < rows; row++) {
            fillRow(vectors, row, value);
        }
        long bytes = finish(List.of(vectors), rows);
        List.of(vectors).forEach(FieldVector::close);
        return bytes;
    }

    private static void fillRow(VarBinaryVector[] vectors, int row, byte[] value) {
        for (VarBinaryVector vector : vectors) {
            vector.setSafe(row, value);
        }
    }

    private static long finish(List<? extends FieldVector> vectors, int rows) {
        long bytes = 0;
        for (FieldVector vector : vectors) {
            vector.setValueCount(rows);
            bytes += vector.getBufferSize();
        }
        return bytes;
    }

    private static byte[][] texts(int count, int words) {
        Random random = new Random(count);
        byte[][] texts = new byte[count][];
        for (int index = 0; index < count; index++) {
            StringJoiner text = new StringJoiner(" ");
            for (int word = 0; word < words; word++) {
                text.add("abcdefgh".substring(random.nextInt(5)));
            }
            texts[index] = text.toString().getBytes(UTF_8);
        }
        return texts;
    }
}
