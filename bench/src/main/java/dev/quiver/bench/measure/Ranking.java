package dev.quiver.bench.measure;

import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.Allocators;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Judges rows by one figure, and names no winner where the intervals overlap. */
public final class Ranking {
    public static final Column RATIO = Column.of("ratioToNetty", "vs Netty", Unit.RATIO);

    /** An interval from a lone fork misses how much processes differ, which is up to this factor. */
    private static final double LONE_FORK_FACTOR = 1.3;

    private final List<Row> rows;
    private final String key;
    private final boolean higherIsBetter;

    private Ranking(List<Row> rows, String key, boolean higherIsBetter) {
        Comparator<Row> ascending = Comparator.comparingDouble(row -> row.number(key));
        this.rows = rows.stream()
                .filter(row -> row.failure().isEmpty() && !Double.isNaN(row.number(key)))
                .sorted(higherIsBetter ? ascending.reversed() : ascending)
                .toList();
        this.key = key;
        this.higherIsBetter = higherIsBetter;
    }

    /** Ranks those of the rows that have the figure, whose role says which way is better. */
    public static Ranking of(List<Row> rows, Column figure) {
        return new Ranking(rows, figure.key(), figure.role() == Column.Role.HIGHER_IS_BETTER);
    }

    /** Best first. */
    public List<Row> rows() {
        return rows;
    }

    public Optional<Row> best() {
        return rows.stream().findFirst();
    }

    /** The row of what a program has if it does nothing. */
    public Optional<Row> stockNetty() {
        return rows.stream()
                .filter(row -> row.text(Contender.KNOB.key()).equals(Allocators.NETTY))
                .findFirst();
    }

    /** Gives each row its speed relative to stock Netty's, which is null if that was not measured. */
    public void putRatios() {
        Row netty = stockNetty().orElseGet(Row::new);
        rows.forEach(row -> row.put(RATIO.key(), advantage(row, netty)));
    }

    /** The rows that no other beats, best first. */
    public List<Row> level() {
        return rows.stream()
                .filter(row -> rows.stream().noneMatch(other -> beats(other, row)))
                .toList();
    }

    /** Whether the first row is better than the second by more than the noise. */
    public boolean beats(Row first, Row second) {
        boolean loneFork = first.number(Row.FORKS) == 1 || second.number(Row.FORKS) == 1;
        return !first.estimate(key).overlaps(second.estimate(key))
                && advantage(first, second) > (loneFork ? LONE_FORK_FACTOR : 1);
    }

    /** How many times better the first row's mean is than the second's. */
    public double advantage(Row first, Row second) {
        return higherIsBetter ? first.number(key) / second.number(key) : second.number(key) / first.number(key);
    }
}
