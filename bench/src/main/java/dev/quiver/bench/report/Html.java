package dev.quiver.bench.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.quiver.internal.diagnostics.Words;
import dev.quiver.internal.text.Markup;
import dev.quiver.tracing.internal.FlameGraph;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;

/** Draws a report as one page that needs no network: the tables as HTML, the charts by the ECharts inside it. */
public final class Html {
    private static final String ECHARTS = "/META-INF/resources/webjars/echarts/5.3.1/dist/echarts.min.js";
    private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");

    private Html() {}

    /** Writes the page whole, or leaves the file as it was. */
    public static void write(Report report, Path file) throws IOException {
        String page = page(report);
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            Files.writeString(file, page);
            return;
        }
        Path target = Files.exists(file) ? file.toRealPath() : file;
        Path partial = target.resolveSibling(".quiver-" + UUID.randomUUID() + ".html");
        try {
            if (Files.exists(target)) {
                // For its owner and mode.
                Files.copy(target, partial, StandardCopyOption.COPY_ATTRIBUTES);
            }
            Files.move(Files.writeString(partial, page), target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    private static String page(Report report) throws IOException {
        Map<String, String> slots = Map.of(
                "title", escape(report.title()),
                "conclusion", each("p", report.conclusion()),
                "tables",
                        report.allTables().stream()
                                        .filter(Table::shown)
                                        .map(Html::table)
                                        .collect(Collectors.joining())
                                + flameGraph(report),
                "notes", each("li", report.notes()),
                "input", facts(report.input()),
                "environment", facts(report.environment()),
                "command", escape(report.command()),
                // With no "<" in it, no name can end the script element.
                "data",
                        Json.line(Map.of("tables", report.allTables(), "charts", report.charts()))
                                .replace("<", "\\u003c"),
                "echarts", resource(ECHARTS),
                "charts", resource("charts.js") + resource("heap.js"));
        // One pass, so that a slot's name in a user's text is not filled in turn.
        return SLOT.matcher(resource("page.html"))
                .replaceAll(slot -> Matcher.quoteReplacement(Objects.requireNonNull(slots.get(slot.group(1)))));
    }

    /** A page within the page, so that the two share no styles or names. */
    private static String flameGraph(Report report) throws IOException {
        List<Row> stacks = report.tables().stream()
                .filter(table -> table.name().equals(Table.STACKS))
                .flatMap(table -> table.rows().stream())
                .toList();
        if (stacks.isEmpty()) {
            return "";
        }
        Map<String, Map<String, Long>> views = Map.of("live", new TreeMap<>(), "allocated", new TreeMap<>());
        views.forEach((view, bytes) -> stacks.stream()
                .filter(row -> row.number(view + "Bytes") > 0)
                .forEach(row -> bytes.merge(row.text("stack"), (long) row.number(view + "Bytes"), Long::sum)));
        String page = FlameGraph.page("Allocated while watched.", stacks.get(0).text("arrowPackage"), views, "live");
        return "<iframe title=\"Flame graph\" sandbox=\"allow-scripts\" srcdoc=\"" + Markup.escape(page)
                + "\"></iframe>\n";
    }

    private static String table(Table table) {
        StringBuilder html = new StringBuilder(table.title().isEmpty() ? "" : each("h2", List.of(table.title())));
        html.append("<div class=\"scroll\"><table><tr>");
        table.columns().forEach(column -> html.append(cell("th", style(column), column.label())));
        for (Row row : table.rows()) {
            html.append("</tr>\n<tr>");
            List<String> cells = table.cells(row);
            for (int i = 0; i < cells.size(); i++) {
                boolean reason = row.failure().isPresent() && i == cells.size() - 1;
                String attributes = reason
                        ? " class=\"failed\" colspan=\"" + (table.columns().size() - i) + "\""
                        : style(table.columns().get(i));
                html.append(cell("td", attributes, cells.get(i)));
            }
        }
        return html.append("</tr></table></div>\n").toString();
    }

    private static String style(Column column) {
        return column.unit() == Unit.TEXT ? "" : " class=\"number\"";
    }

    private static String facts(Map<String, Object> facts) {
        return facts.entrySet().stream()
                .map(fact -> cell("dt", "", Text.words(fact.getKey()))
                        + cell("dd", "", Text.fact(fact.getKey(), fact.getValue())))
                .collect(Collectors.joining("\n"));
    }

    private static String each(String tag, List<String> texts) {
        return texts.stream().map(text -> cell(tag, "", text)).collect(Collectors.joining("\n"));
    }

    private static String cell(String tag, String attributes, String text) {
        return "<" + tag + attributes + ">" + escape(text) + "</" + tag + ">";
    }

    private static String escape(String text) {
        return Markup.escape(Words.printable(text));
    }

    private static String resource(String name) throws IOException {
        return IOUtils.toString(Objects.requireNonNull(Html.class.getResource(name), name), UTF_8);
    }
}
