package dev.quiver.bench.replay.pattern;

import static dev.quiver.bench.replay.pattern.Script.KIB;

import dev.quiver.bench.replay.pattern.Script.Buffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Columns that are filled row by row with {@code setSafe}: each that is full becomes twice as large. */
record Doubling(int rounds, List<Long> columnBytes) implements Script.Pattern {
    /** Arrow's default for the data of a text vector. */
    private static final long FIRST_BYTES = 32 * KIB;

    Doubling(int rounds, int columns, long bytes) {
        this(rounds, Collections.nCopies(columns, bytes));
    }

    @Override
    public void play(Script script) throws IOException {
        for (int round = 0; round < rounds; round++) {
            List<Buffer> columns = new ArrayList<>();
            while (columns.size() < columnBytes.size()) {
                columns.add(script.sparse(FIRST_BYTES, 0));
            }
            double share = 0;
            while (share < 1) {
                share = IntStream.range(0, columns.size())
                        .mapToDouble(column -> room(columns, column))
                        .reduce(1, Math::min);
                fill(script, columns, share);
            }
            script.free(columns);
        }
    }

    /** Writes that share of the rows, and grows the columns that are then full. */
    private void fill(Script script, List<Buffer> columns, double share) throws IOException {
        for (int column = 0; column < columns.size(); column++) {
            script.write(columns.get(column), Math.round(share * columnBytes.get(column)));
        }
        for (int column = 0; column < columns.size() && share < 1; column++) {
            Buffer full = columns.get(column);
            if (room(columns, column) == share) {
                columns.set(column, script.doubled(full));
            }
        }
    }

    /** The share of the rows that a column's buffer holds. */
    private double room(List<Buffer> columns, int column) {
        return (double) columns.get(column).capacity() / columnBytes.get(column);
    }
}
