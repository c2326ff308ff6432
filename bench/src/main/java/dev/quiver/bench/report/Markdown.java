package dev.quiver.bench.report;

import dev.quiver.internal.diagnostics.Words;
import dev.quiver.internal.text.Markup;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes a report as GitHub's Markdown, to paste into an issue or a pull request. */
final class Markdown {
    /** What could start a cell, emphasis, code, a link, a heading, a formula or a mention. */
    private static final Pattern SPECIAL = Pattern.compile("[\\\\|*_~`\\[\\]#$@]");

    private Markdown() {}

    static String render(Report report) {
        List<String> blocks = new ArrayList<>(List.of("### " + escape(report.title())));
        for (Table table : report.shownTables()) {
            if (!table.title().isEmpty()) {
                blocks.add("#### " + escape(table.title()));
            }
            blocks.add(table(table));
        }
        String previous = "";
        for (String line : report.conclusion()) {
            // What follows a colon is a command.
            blocks.add(previous.endsWith(":") ? code(line) : escape(line));
            previous = line;
        }
        blocks.add(Stream.concat(report.notes().stream(), Text.facts(report).stream())
                .map(note -> "- " + escape(note))
                .collect(Collectors.joining("\n")));
        blocks.add(report.command().isEmpty() ? "" : code(report.command()));
        return blocks.stream().filter(block -> !block.isEmpty()).collect(Collectors.joining("\n\n", "", "\n"));
    }

    private static String table(Table table) {
        List<Column> columns = table.columns();
        List<String> lines =
                new ArrayList<>(List.of(line(columns.stream().map(Column::label).toList(), columns.size())));
        lines.add(columns.stream()
                .map(column -> column.unit() == Unit.TEXT ? "---" : "--:")
                .collect(Collectors.joining("|", "|", "|")));
        table.rows().forEach(row -> lines.add(line(table.cells(row), columns.size())));
        return String.join("\n", lines);
    }

    private static String line(List<String> cells, int columns) {
        return cells.stream().map(Markdown::escape).collect(Collectors.joining(" | ", "| ", " |"))
                + " |".repeat(Math.max(0, columns - cells.size()));
    }

    /** Indented, which no text inside can end. */
    private static String code(String line) {
        return "    " + Words.printable(line);
    }

    private static String escape(String text) {
        return SPECIAL.matcher(Markup.escape(Words.printable(text))).replaceAll("\\\\$0");
    }
}
