package dev.quiver.bench.measure;

import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Ratio;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.settings.Allocators;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Judges rows by one figure, and names no winner where the {@link Ratio} of two could be one. */
public final class Ranking {
    public static final Column RATIO = Column.of("ratioToNetty", "vs Netty", Unit.RATIO);

    private final List<Row> rows;
    private final String key;
    private final boolean higherIsBetter;
    private final boolean paired;

    private Ranking(List<Row> rows, String key, boolean higherIsBetter, boolean paired) {
        this.paired = paired;
        Comparator<Row> ascending = Comparator.comparingDouble(row -> row.number(key));
        this.rows = rows.stream()
                .filter(row -> row.failure().isEmpty() && !Double.isNaN(row.number(key)))
                .sorted(higherIsBetter ? ascending.reversed() : ascending)
                .toList();
        this.key = key;
        this.higherIsBetter = higherIsBetter;
    }

    /** Ranks those of the rows that have the figure. Less is better unless its role says otherwise. Their forks took turns. */
    public static Ranking of(List<Row> rows, Column figure) {
        return new Ranking(rows, figure.key(), figure.role() == Column.Role.HIGHER_IS_BETTER, true);
    }

    /** For rows that were measured one after the other. */
    public static Ranking apart(List<Row> rows, Column figure) {
        return new Ranking(rows, figure.key(), figure.role() == Column.Role.HIGHER_IS_BETTER, false);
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

    /** Whether the first row is better than the second by more than the noise. False where either lacks the figure. */
    public boolean beats(Row first, Row second) {
        return advantage(first, second) > 1 && ratio(first, second).isSurelyAboveOne();
    }

    /** How many times better the first row is than the second, fork by fork. */
    public Ratio ratio(Row first, Row second) {
        Row above = higherIsBetter ? first : second;
        Row below = higherIsBetter ? second : first;
        return paired ? Ratio.paired(above, below, key) : Ratio.apart(above, below, key);
    }

    /** How many times better the first row's mean is than the second's. */
    public double advantage(Row first, Row second) {
        return higherIsBetter ? first.number(key) / second.number(key) : second.number(key) / first.number(key);
    }
}
