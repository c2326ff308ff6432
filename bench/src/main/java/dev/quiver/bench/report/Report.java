package dev.quiver.bench.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * All that a command found. As JSON it is the saved format, and holds enough to be drawn again.
 *
 * @param kind the command that made it
 * @param command the command line that repeats it
 * @param tables further tables beside the results
 * @param conclusion the lines that the report ends with
 */
public record Report(
        int formatVersion,
        String kind,
        String title,
        String command,
        Map<String, Object> input,
        Map<String, Object> environment,
        List<Row> results,
        List<String> conclusion,
        List<String> notes,
        List<Column> columns,
        List<Table> tables,
        List<Chart> charts) {
    /** Raised only when a field changes its meaning or goes; new fields may come at any time. */
    static final int FORMAT_VERSION = 1;

    /** The fact of the environment that says whether times can be trusted. */
    public static final String BUSY = "busy";

    public Report {
        results = List.copyOf(results);
        conclusion = List.copyOf(conclusion);
        notes = List.copyOf(notes);
        columns = List.copyOf(columns);
        tables = List.copyOf(tables);
        charts = List.copyOf(charts);
    }

    public static Builder builder(String kind, String title) {
        return new Builder(kind, title);
    }

    /** As it is printed: with its command line, unless it has one, and without what only a page can hold. */
    public Report signed(String line, boolean forPage) {
        return new Report(
                formatVersion,
                kind,
                title,
                command.isEmpty() ? line : command,
                input,
                environment,
                results,
                conclusion,
                notes,
                columns,
                tables.stream()
                        .filter(table -> forPage || !table.name().equals(Table.HEAP))
                        .toList(),
                charts);
    }

    /** The results, and then the further tables. */
    List<Table> allTables() {
        return Stream.concat(Stream.of(new Table(Table.RESULTS, "", columns, results, true)), tables.stream())
                .toList();
    }

    /** Those that text has room for. A matrix stands in for the results. */
    List<Table> shownTables() {
        boolean summedUp = tables.stream().anyMatch(table -> table.name().equals(Table.MATRIX));
        return (summedUp ? tables : allTables())
                .stream()
                        .filter(table -> table.shown() && !table.rows().isEmpty())
                        .toList();
    }

    public boolean wasBusy() {
        return Boolean.TRUE.equals(environment.get(BUSY));
    }

    /** Collects a report's parts in the order they are to be shown. */
    public static final class Builder {
        private final String kind;
        private final String title;
        private final Map<String, Object> input = new LinkedHashMap<>();
        private final Map<String, Object> conditions = new LinkedHashMap<>();
        private final List<Row> results = new ArrayList<>();
        private final List<String> conclusion = new ArrayList<>();
        private final List<String> notes = new ArrayList<>();
        private final List<Column> columns = new ArrayList<>();
        private final List<Table> tables = new ArrayList<>();
        private final List<Chart> charts = new ArrayList<>();

        private Builder(String kind, String title) {
            this.kind = kind;
            this.title = title;
        }

        /** A number whose key ends in "bytes" is shown as a size. */
        public Builder input(String key, Object value) {
            input.put(key, value);
            return this;
        }

        /** A fact that only the run could tell, or that differs from this build's. An empty text leaves it out. */
        public Builder environment(String key, Object value) {
            conditions.put(key, value);
            return this;
        }

        public Builder columns(Column... more) {
            return columns(List.of(more));
        }

        public Builder columns(List<Column> more) {
            columns.addAll(more);
            return this;
        }

        public Builder row(Row row) {
            results.add(row);
            return this;
        }

        public Builder table(Table table) {
            tables.add(table);
            return this;
        }

        public Builder chart(Chart chart) {
            charts.add(chart);
            return this;
        }

        public Builder conclude(String line) {
            conclusion.add(line);
            return this;
        }

        public Builder note(String line) {
            if (!notes.contains(line)) {
                notes.add(line);
            }
            return this;
        }

        public Report build() {
            Map<String, Object> facts = Environment.describe();
            facts.putAll(conditions);
            facts.values().removeIf(""::equals);
            return build(facts);
        }

        public Report build(Map<String, Object> facts) {
            return new Report(
                    FORMAT_VERSION, kind, title, "", input, facts, results, conclusion, notes, columns, tables, charts);
        }
    }
}
