package dev.quiver.bench.report;

import java.util.List;

/**
 * What to draw from a table. {@code x}, {@code y} and {@code series} are fields of its rows; with an empty
 * {@code series}, all the rows are one.
 */
public record Chart(
        String title,
        Kind kind,
        String table,
        String x,
        String y,
        String series,
        boolean xLog,
        boolean yLog,
        List<Mark> marks) {
    /** Bars take x as a name, lines take it as a number. */
    public enum Kind {
        BARS,
        LINES
    }

    /** A labelled line across the x axis. */
    public record Mark(String label, double x) {}

    public static Chart bars(String title, String x, String y) {
        return new Chart(title, Kind.BARS, Table.RESULTS, x, y, "", false, false, List.of());
    }

    public static Chart lines(String title, String x, String y) {
        return new Chart(title, Kind.LINES, Table.RESULTS, x, y, "", false, false, List.of());
    }

    /** Draws a series for each value of a field. */
    public Chart by(String field) {
        return new Chart(title, kind, table, x, y, field, xLog, yLog, marks);
    }

    public Chart from(String tableName) {
        return new Chart(title, kind, tableName, x, y, series, xLog, yLog, marks);
    }

    public Chart logX() {
        return new Chart(title, kind, table, x, y, series, true, yLog, marks);
    }

    public Chart logY() {
        return new Chart(title, kind, table, x, y, series, xLog, true, marks);
    }

    public Chart marked(List<Mark> all) {

        return new Chart(title, kind, table, x, y, series, xLog, yLog, all);
    }
}
