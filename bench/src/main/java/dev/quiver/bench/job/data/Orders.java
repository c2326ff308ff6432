package dev.quiver.bench.job.data;

import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.types.Types.MinorType;

/** The built-in table of mixed columns: a key, a count, a price, a city and a note of twelve words. */
final class Orders {
    private enum Kind {
        KEY(MinorType.BIGINT, Long.BYTES),
        COUNT(MinorType.INT, Integer.BYTES),
        PRICE(MinorType.FLOAT8, Double.BYTES),
        CITY(MinorType.VARCHAR, Integer.BYTES + MEAN_LETTERS),
        NOTE(MinorType.VARCHAR, Integer.BYTES + NOTE_WORDS * (MEAN_LETTERS + 1) - 1);

        final MinorType type;
        final int meanBytes;

        Kind(MinorType type, int meanBytes) {
            this.type = type;
            this.meanBytes = meanBytes;
        }
    }

    static final int COLUMNS = 5;

    private static final int NOTE_WORDS = 12;
    private static final int MEAN_LETTERS = 6;

    /** Words are this much shorter or longer than the mean, at most. */
    private static final int SPREAD_LETTERS = 3;

    // Few enough that the table compresses about as real text does.
    private static final int WORDS = 700;
    private static final int CITIES = 70;
    private static final int MOST_COUNT = 100;
    private static final int MOST_CENTS = 100_000;

    private final SplittableRandom random = new SplittableRandom(0);
    private final byte[][] words = new byte[WORDS][];
    private final byte[] text = new byte[NOTE_WORDS * (MEAN_LETTERS + SPREAD_LETTERS + 1)];
    private long key;

    Orders() {
        for (int word = 0; word < WORDS; word++) {
            words[word] = new byte[MEAN_LETTERS - SPREAD_LETTERS + word % (2 * SPREAD_LETTERS + 1)];
            for (int letter = 0; letter < words[word].length; letter++) {
                words[word][letter] = (byte) random.nextInt('a', 'z' + 1);
            }
        }
    }

    /** More than five columns go round the kinds again. */
    static MinorType type(int column) {
        return kind(column).type;
    }

    static double rowBytes(int columns) {
        return IntStream.range(0, columns)
                .mapToDouble(column -> kind(column).meanBytes)
                .sum();
    }

    static double largestBytes(int columns) {
        return IntStream.range(0, columns)
                .map(column -> kind(column).meanBytes)
                .max()
                .orElseThrow();
    }

    void fill(FieldVector vector, int column, int rows) {
        Kind kind = kind(column);
        vector.reset();
        for (int row = 0; row < rows; row++) {
            switch (kind) {
                case KEY -> ((BigIntVector) vector).setSafe(row, key++);
                case COUNT -> ((IntVector) vector).setSafe(row, 1 + random.nextInt(MOST_COUNT));
                case PRICE -> ((Float8Vector) vector).setSafe(row, random.nextInt(MOST_CENTS) / 100.0);
                case CITY -> ((VarCharVector) vector).setSafe(row, words[random.nextInt(CITIES)]);
                case NOTE -> ((VarCharVector) vector).setSafe(row, text, 0, note());
            }
        }
    }

    private int note() {
        int length = 0;
        for (int i = 0; i < NOTE_WORDS; i++) {
            byte[] word = words[random.nextInt(WORDS)];
            System.arraycopy(word, 0, text, length, word.length);
            length += word.length;
            text[length++] = ' ';
        }
        return length - 1;
    }

    private static Kind kind(int column) {
        return Kind.values()[column % COLUMNS];
    }
}
