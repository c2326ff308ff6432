package dev.quiver.bench.measure;

import static java.util.Objects.requireNonNull;

import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Secrets;
import dev.quiver.bench.report.Unit;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A value for each of some knobs, in the order they were set. */
public record Point(Map<Knob<?>, Object> values) {
    public static final Point EMPTY = new Point(Map.of());

    public <T> Point with(Knob<T> knob, T value) {
        return with(new Point(Map.of(knob, value)));
    }

    /** With the other's values laid over these. */
    public Point with(Point other) {
        Map<Knob<?>, Object> all = new LinkedHashMap<>(values);
        all.putAll(other.values);
        return new Point(Collections.unmodifiableMap(all));
    }

    public Point only(Predicate<Knob<?>> kept) {
        Map<Knob<?>, Object> all = new LinkedHashMap<>(values);
        all.keySet().removeIf(kept.negate());
        return new Point(Collections.unmodifiableMap(all));
    }

    public Point without(Knob<?>... knobs) {
        return only(knob -> !List.of(knobs).contains(knob));
    }

    public boolean has(Knob<?> knob) {
        return values.containsKey(knob);
    }

    @SuppressWarnings("unchecked") // Only with() puts a value.
    public <T> Optional<T> find(Knob<T> knob) {
        return Optional.ofNullable((T) values.get(knob));
    }

    public <T> T get(Knob<T> knob) {
        return find(knob).orElseThrow();
    }

    public <T> boolean is(Knob<T> knob, T value) {
        return value.equals(values.get(knob));
    }

    /** The value as JSON has it: a number, text, or null where it is not set. */
    public @Nullable Object field(Knob<?> knob) {
        Object value = values.get(knob);
        return value == null || value instanceof Number ? value : Knob.text(value);
    }

    /** Adds the values to a report's input, where the key of a size says that it is one. */
    public void describe(Report.Builder report) {
        values.keySet()
                .forEach(knob -> report.input(
                        knob.key() + (knob.column().unit() == Unit.BYTES ? "Bytes" : ""),
                        field(knob) instanceof String text
                                ? new Secrets(List.of()).mask(text)
                                : requireNonNull(field(knob))));
    }

    public Row row(List<Knob<?>> knobs) {
        Row row = new Row();
        knobs.forEach(knob -> row.put(knob.key(), field(knob)));
        return row;
    }
}
