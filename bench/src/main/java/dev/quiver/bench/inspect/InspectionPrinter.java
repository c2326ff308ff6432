package dev.quiver.bench.inspect;

import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Format;
import dev.quiver.bench.report.Json;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Table;
import dev.quiver.bench.report.Unit;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;

/** Prints tables or a line of JSON as each file is done, or one CSV table of all at the end. */
final class InspectionPrinter {
    private static final List<Column> SUMMARY = List.of(
            Column.of("rows", "Rows", Unit.COUNT),
            Column.of("batches", "Batches", Unit.COUNT),
            Column.of("columns", "Columns", Unit.COUNT),
            Column.of("smallestBatchBytes", "Smallest batch", Unit.BYTES),
            Column.of("meanBatchBytes", "Mean batch", Unit.BYTES),
            Column.of("largestBatchBytes", "Largest batch", Unit.BYTES),
            Column.of("peakBytes", "Peak", Unit.BYTES),
            Column.of("checksum", "Checksum", Unit.TEXT));
    private static final List<Column> SCHEMA = List.of(
            Column.key("name", "Column"),
            Column.of("nullable", "Nullable", Unit.TEXT),
            Column.of("type", "Type", Unit.TEXT));
    private static final List<Column> BATCHES = List.of(
            Column.key("index", "Batch", Unit.COUNT),
            Column.of("rows", "Rows", Unit.COUNT),
            Column.of("storedBytes", "Stored", Unit.BYTES),
            Column.of("footprintBytes", "In memory", Unit.BYTES));

    private final Format format;
    private final PrintStream out;
    private final List<Row> csvRows = new ArrayList<>();
    private boolean first = true;

    InspectionPrinter(Format format, PrintStream out) {
        this.format = format;
        this.out = out;
    }

    void loaded(Path file, Inspection inspection) throws IOException {
        Row summary = summary(file, inspection);
        switch (format) {
            case CSV -> csvRows.add(summary);
            case JSON ->
                out.println(Json.line(
                        summary.put("schema", inspection.schema()).put("firstBatches", inspection.firstBatches())));
            case TABLE -> {
                out.print(first ? "" : System.lineSeparator());
                first = false;
                format.print(tables(file, summary, inspection), out);
            }
        }
    }

    /** People have read the error on stderr; programs get it among the results. */
    void failed(Path file, String error) throws IOException {
        Row row = new Row().put("file", file.toString()).failed(error);
        if (format == Format.JSON) {
            out.println(Json.line(row));
        } else {
            csvRows.add(row);
        }
    }

    void finish() throws IOException {
        if (format == Format.CSV) {
            format.print(report("", csvRows), out);
        }
    }

    private static Row summary(Path file, Inspection inspection) {
        LongSummaryStatistics footprints = inspection.footprints();
        boolean any = footprints.getCount() > 0;
        return new Row()
                .put("file", file.toString())
                .put("rows", inspection.rows())
                .put("batches", footprints.getCount())
                .put("columns", inspection.schema().size())
                .put("smallestBatchBytes", any ? footprints.getMin() : null)
                .put("meanBatchBytes", any ? Math.round(footprints.getAverage()) : null)
                .put("largestBatchBytes", any ? footprints.getMax() : null)
                .put("peakBytes", inspection.peakBytes())
                .put("checksum", HexFormat.of().toHexDigits(inspection.checksum()));
    }

    private static Report tables(Path file, Row summary, Inspection inspection) {
        List<Row> schema = inspection.schema().stream()
                .map(column -> new Row()
                        .put("name", column.name())
                        .put("nullable", column.nullable() ? "yes" : "no")
                        .put("type", column.type()))
                .toList();
        List<Row> batches = inspection.firstBatches().stream()
                .map(batch -> new Row()
                        .put("index", batch.index())
                        .put("rows", batch.rows())
                        .put("storedBytes", batch.storedBytes())
                        .put("footprintBytes", batch.footprintBytes()))
                .toList();
        String title = batches.size() < inspection.footprints().getCount()
                ? "The first " + batches.size() + " batches"
                : "Batches";
        return report(
                file.toString(),
                List.of(summary),
                new Table("schema", "Schema", SCHEMA, schema, true),
                new Table("batches", title, BATCHES, batches, true));
    }

    /** Without the environment that a builder adds: nothing here depends on it, and it is never saved. */
    private static Report report(String title, List<Row> rows, Table... tables) {
        return new Report(
                0,
                "inspect",
                title,
                "",
                Map.of(),
                Map.of(),
                rows,
                List.of(),
                List.of(),
                SUMMARY,
                List.of(tables),
                List.of());
    }
}
