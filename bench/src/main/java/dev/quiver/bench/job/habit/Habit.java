package dev.quiver.bench.job.habit;

import dev.quiver.bench.measure.ColdStart;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Facts;
import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.measure.Sample;
import dev.quiver.bench.measure.TrialException;
import dev.quiver.internal.os.ProcFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VarCharVector;
import org.apache.commons.math3.stat.descriptive.rank.Median;

/** A way of filling vectors with {@code setSafe}. Each runs in a fresh JVM, whose peak resident size is the result. */
public enum Habit {
    OVERSIZED("32 vectors of 32 MiB, 20 KiB written in each", 32, 32 << 20, 20 << 10, 1),
    ONE_COLUMN("1 column grown to 260 MiB", 1, 0, 260 << 20, 1),
    WIDE_COLUMNS("4 columns grown to 80 MiB each", 4, 0, 80 << 20, 1),
    NARROW_COLUMNS("64 columns grown to 5 MiB each", 64, 0, 5 << 20, 1),
    MANY_COLUMNS("256 columns grown to 1.25 MiB each", 256, 0, 1280 << 10, 1),
    REPEATED("1 column grown to 100 MiB, 11 times over", 1, 0, 100 << 20, 11),
    MANY_REPEATED("256 columns grown to 1.25 MiB each, 11 times over", 256, 0, 1280 << 10, 11);

    public static final String PEAK_RESIDENT_BYTES = "peakResidentBytes";

    /** The median time of a round: opening the vectors, filling them and closing them. */
    public static final String NANOS = "nanos";

    /** The most that any habit needs under any allocator. */
    public static final long MOST_BYTES = 1536L << 20;

    private static final int VALUE_BYTES = 128;

    /** A small young generation, so that the heap is the same small part of every row. */
    private static final List<String> HEAP = List.of("-XX:+UseSerialGC", "-Xmn16m");

    public final String description;
    private final int columns;
    private final int presizedBytes;
    private final int rows;
    private final int rounds;

    Habit(String description, int columns, int presizedBytes, int writtenBytes, int rounds) {
        this.description = description;
        this.columns = columns;
        this.presizedBytes = presizedBytes;
        rows = writtenBytes / VALUE_BYTES;
        this.rounds = rounds;
    }

    public Sample run(Contender contender) throws TrialException, IOException, InterruptedException {
        // Here, since in the fork it would add JNA to the resident size of Unsafe.
        ColdStart.recycle(MOST_BYTES / 2);
        return Forks.run(contender, List.of(), HEAP, Habit.class, List.of(name(), contender.name()));
    }

    public static void main(String[] args) {
        Facts.serve(() -> valueOf(args[0]).measure(Contender.of(args[1])));
    }

    private void measure(Contender contender) {
        double[] nanos = new double[rounds];
        try (BufferAllocator allocator = contender.open()) {
            for (int round = 0; round < rounds; round++) {
                long start = System.nanoTime();
                build(allocator);
                nanos[round] = (double) (System.nanoTime() - start);
            }
        }
        Facts.report(NANOS, new Median().evaluate(nanos));
        long peakBytes = ProcFiles.peakResidentBytes();
        if (peakBytes > 0) {
            Facts.report(PEAK_RESIDENT_BYTES, (double) peakBytes);
        }
    }

    private void build(BufferAllocator allocator) {
        VarCharVector[] vectors = Stream.generate(() -> new VarCharVector("text", allocator))
                .limit(columns)
                .toArray(VarCharVector[]::new);
        try {
            for (int column = 0; presizedBytes > 0 && column < columns; column++) {
                vectors[column].allocateNew(presizedBytes, rows);
            }
            fill(vectors);
            Stream.of(vectors).forEach(this::check);
        } finally {
            Stream.of(vectors).forEach(VarCharVector::close);
        }
    }

    private void fill(VarCharVector[] vectors) {
        ByteBuffer value = ByteBuffer.allocate(VALUE_BYTES);
        for (int row = 0; row < rows; row++) {
            value.putInt(0, row);
            for (VarCharVector vector : vectors) {
                vector.setSafe(row, value.array());
            }
        }
    }

    /** One value in every 128 KiB, so that a page which an allocator lost or misplaced shows. */
    private void check(VarCharVector vector) {
        for (int row = rows - 1; row >= 0; row -= 1024) {
            if (ByteBuffer.wrap(vector.get(row)).getInt() != row) {
                throw new IllegalStateException("row " + row + " does not hold what was written to it");
            }
        }
    }
}
