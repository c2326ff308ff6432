package dev.quiver.bench.report;

import dev.quiver.internal.diagnostics.Words;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Draws a report for a terminal. */
final class TextTable {
    private static final String GAP = "  ";

    /** Prose is wrapped to about the width of the widest table. */
    private static final Pattern LINE = Pattern.compile("\\S.{0,109}(?=\\s|$)|\\S+");

    private TextTable() {}

    static void print(Report report, PrintStream out) {
        List<String> lines = new ArrayList<>(List.of(Words.printable(report.title())));
        Text.facts(report).forEach(facts -> lines.addAll(wrap(facts)));
        for (Table table : report.shownTables()) {
            lines.add("");
            lines.addAll(table(table));
        }
        if (!report.notes().isEmpty()) {
            lines.add("");
            report.notes().forEach(note -> lines.addAll(wrap(note)));
        }
        if (!report.conclusion().isEmpty()) {
            lines.add("");
            // Not wrapped: these hold settings to paste.
            report.conclusion().forEach(line -> lines.add(Words.printable(line)));
        }
        lines.forEach(out::println);
    }

    private static List<String> wrap(String text) {
        List<String> lines = new ArrayList<>();
        LINE.matcher(Words.printable(text))
                .results()
                .forEach(line -> lines.add((lines.isEmpty() ? "" : GAP) + line.group()));
        return lines;
    }

    private static List<String> table(Table table) {
        List<Column> columns = table.columns();
        List<String> header =
                columns.stream().map(column -> Words.printable(column.label())).toList();
        int[] widths = header.stream().mapToInt(String::length).toArray();
        for (Row row : table.rows()) {
            List<String> cells = cells(table, row);
            for (int i = 0; i < aligned(cells, row); i++) {
                widths[i] = Math.max(widths[i], cells.get(i).length());
            }
        }
        List<String> lines = new ArrayList<>();
        if (!table.title().isEmpty()) {
            lines.add(Words.printable(table.title()));
        }
        lines.add(line(columns, widths, header, header.size()));
        lines.add(Arrays.stream(widths).mapToObj("-"::repeat).collect(Collectors.joining(GAP)));
        for (Row row : table.rows()) {
            List<String> cells = cells(table, row);
            lines.add(line(columns, widths, cells, aligned(cells, row)));
        }
        return lines;
    }

    private static List<String> cells(Table table, Row row) {
        return table.cells(row).stream().map(Words::printable).toList();
    }

    /** A failure's reason runs across the columns instead of widening one. */
    private static int aligned(List<String> cells, Row row) {
        return cells.size() - (row.failure().isPresent() ? 1 : 0);
    }

    private static String line(List<Column> columns, int[] widths, List<String> cells, int aligned) {
        List<String> padded = new ArrayList<>(cells);
        for (int i = 0; i < aligned; i++) {
            String padding = " ".repeat(widths[i] - cells.get(i).length());
            padded.set(i, columns.get(i).unit() == Unit.TEXT ? cells.get(i) + padding : padding + cells.get(i));
        }
        return String.join(GAP, padded).stripTrailing();
    }
}
