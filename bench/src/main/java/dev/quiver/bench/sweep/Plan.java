package dev.quiver.bench.sweep;

import dev.quiver.bench.cli.BadInputException;
import dev.quiver.bench.read.Dataset;
import dev.quiver.bench.read.Knob;
import dev.quiver.bench.read.Reading;
import dev.quiver.bench.read.Shape;
import dev.quiver.bench.read.Workload;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.Units;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The points of a sweep: each workload at each batch size that the data and the memory allow. */
final class Plan {
    static final Column BATCH = Column.key("batchBytes", "Batch", Unit.BYTES);
    static final Column ROWS_PER_BATCH = Column.of("rowsPerBatch", "Rows/batch", Unit.COUNT);

    private final @Nullable Dataset original;
    private final List<Workload> points = new ArrayList<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private final List<Knob> varied;

    /** @param original the user's file, or null for the built-in data */
    Plan(@Nullable Dataset original, List<Workload> workloads, List<String> defaultSizes) throws IOException {
        this.original = original;
        if (original != null && original.isEmpty()) {
            throw new BadInputException(original.file() + " is an empty table, so there are no rows to re-batch.");
        }
        varied = Stream.of(Knob.values())
                .filter(knob -> !knob.setsBatches()
                        && workloads.stream()
                                        .map(workload -> workload.given().get(knob))
                                        .distinct()
                                        .count()
                                > 1)
                .toList();
        Set<List<Object>> seen = new HashSet<>();
        for (Workload workload : workloads) {
            for (Workload point : workload.setsBatches() ? List.of(workload) : fitting(workload, defaultSizes)) {
                Shape shape = shape(point);
                shape.requireRoom(point);
                // Sizes above a whole file, or below one row, all come to the same batches.
                if (seen.add(List.of(
                        shape.rowsPerBatch(),
                        varied.stream().map(point.given()::get).toList()))) {
                    points.add(point);
                } else {
                    notes.add(
                            "Sizes that give the same batches are measured once: no batch is larger than the data or smaller than a row.");
                }
            }
        }
        if (original != null) {
            notes.add(
                    "Each point reads an uncompressed copy of the file's first rows, up to 256 MiB or three batches.");
        }
    }

    List<Workload> points() {
        return points;
    }

    /** The key columns for the knobs that vary beside the batch size. */
    List<Column> variedColumns() {
        return varied.stream().map(knob -> Column.key(knob.key(), knob.label())).toList();
    }

    Dataset dataset(Workload point) throws IOException {
        return original == null ? Dataset.generate(point) : original.rebatch(point);
    }

    /** The fields that say which point a row belongs to. */
    Row coordinates(Workload point) {
        Shape shape = shape(point);
        // The size asked for, unless whole rows cannot come near it.
        long asked = (Long) point.given().getOrDefault(Knob.BATCH_SIZE, 0L);
        Row row = new Row()
                .put(BATCH.key(), Math.abs(asked - shape.batchBytes()) < asked / 10 ? asked : shape.batchBytes())
                .put(ROWS_PER_BATCH.key(), shape.rowsPerBatch());
        varied.forEach(knob -> row.put(knob.key(), point.given().get(knob)));
        return row;
    }

    /** A row's values of the varied knobs, such as "threads 2: "; empty if none varies. */
    String variant(Row row) {
        return varied.isEmpty()
                ? ""
                : varied.stream()
                        .map(knob -> knob.label() + " " + row.text(knob.key()))
                        .collect(Collectors.joining(", ", "", ": "));
    }

    String subject() {
        return original == null ? "the built-in workload" : original.file().toString();
    }

    void describe(Report.Builder report) {
        Workload first = points.get(0);
        if (original != null) {
            original.describe(report.input("file", original.file().toString()));
        } else {
            report.input("rows", shape(first).rows())
                    .input("batches", shape(first).batches())
                    .input("columns", first.columns());
        }
        Map<Knob, Object> fixed = new LinkedHashMap<>(first.given());
        fixed.keySet().removeIf(knob -> knob.setsBatches() || varied.contains(knob));
        Reading.describe(report, fixed);
        notes.forEach(report::note);
    }

    private Shape shape(Workload point) {
        return original == null ? point.shape() : original.shape(point);
    }

    /** The smallest size is always tried, so that too little memory is an error and not an empty sweep. */
    private List<Workload> fitting(Workload workload, List<String> sizes) {
        List<Workload> all =
                sizes.stream().map(size -> workload.with(Knob.BATCH_SIZE, size)).toList();
        List<Workload> fitting = all.stream()
                .filter(point -> point.equals(all.get(0)) || shape(point).batchBytes() <= point.roomyBatchBytes())
                .toList();
        if (fitting.size() < all.size()) {
            notes.add("Memory is short, so batches above " + Units.formatBytes(workload.roomyBatchBytes())
                    + " are left out.");
        }
        return fitting;
    }
}
