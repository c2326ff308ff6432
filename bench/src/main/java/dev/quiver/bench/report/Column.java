package dev.quiver.bench.report;

import java.util.Objects;

/** A field of the rows that people are shown. The field {@code key + "Error"}, if present, is its interval. */
public record Column(String key, String label, Unit unit, Role role) {
    /** The part that a column plays when two runs are compared. */
    public enum Role {
        /** Tells one row from another. */
        KEY,
        HIGHER_IS_BETTER,
        LOWER_IS_BETTER,
        DETAIL
    }

    public Column {
        Objects.requireNonNull(key, "key");
        Objects.requireNonNull(label, "label");
        Objects.requireNonNull(unit, "unit");
        Objects.requireNonNull(role, "role");
    }

    public static Column key(String key, String label) {
        return key(key, label, Unit.TEXT);
    }

    public static Column key(String key, String label, Unit unit) {
        return new Column(key, label, unit, Role.KEY);
    }

    public static Column higher(String key, String label, Unit unit) {
        return new Column(key, label, unit, Role.HIGHER_IS_BETTER);
    }

    public static Column lower(String key, String label, Unit unit) {
        return new Column(key, label, unit, Role.LOWER_IS_BETTER);
    }

    public static Column of(String key, String label, Unit unit) {
        return new Column(key, label, unit, Role.DETAIL);
    }

    /** This column's cell, as people see it. */
    public String show(Row row) {
        Object value = row.get(key);
        if (value instanceof Number number && unit != Unit.TEXT) {
            return unit.show(number.doubleValue(), row.estimate(key).error());
        }
        if (value instanceof Boolean flag) {
            return flag ? "yes" : "no";
        }
        return Objects.toString(value, "-");
    }
}
