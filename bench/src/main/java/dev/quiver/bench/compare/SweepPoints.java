package dev.quiver.bench.compare;

import static java.util.stream.Collectors.joining;

import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.job.data.Shape;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Point;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.text.Units;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The points of a sweep: each job and workload at each batch size that the data and the memory allow. */
final class SweepPoints {
    static final Column BATCH = Column.key("batchBytes", "Batch", Unit.BYTES);
    static final Column ROWS_PER_BATCH = Column.of("rowsPerBatch", "Rows/batch", Unit.COUNT);

    private final Optional<Dataset> original;
    private final Set<String> notes = new LinkedHashSet<>();
    private final List<Knob<?>> varied;
    private final Grid grid;

    SweepPoints(Optional<Dataset> original, Grid settings, List<Long> usualSizes) throws IOException {
        this.original = original;
        if (original.filter(Dataset::isEmpty).isPresent()) {
            throw new BadInputException(
                    original.get().name() + " is an empty table, so there are no rows to re-batch.");
        }
        varied = settings.varied().stream()
                .filter(knob -> !Workload.OF_BATCHES.contains(knob))
                .toList();
        Map<List<Object>, Point> distinct = new LinkedHashMap<>();
        for (Point point : settings.flatMap(setting ->
                        new Workload(setting).setsBatches() ? Stream.of(setting) : fitting(setting, usualSizes))
                .points()) {
            shape(point).requireRoom(new Workload(point));
            if (distinct.putIfAbsent(List.of(shape(point).rowsPerBatch(), point.only(varied::contains)), point)
                    != null) {
                notes.add(
                        "Sizes that give the same batches are measured once: no batch is larger than the data or smaller than a row.");
            }
        }
        grid = new Grid(List.copyOf(distinct.values()));
    }

    Grid grid() {
        return grid;
    }

    Set<String> notes() {
        return notes;
    }

    /** The key columns for the knobs that vary beside the batch size. */
    List<Column> variedColumns() {
        return varied.stream().map(Knob::column).toList();
    }

    /** The fields that say which point a row belongs to. */
    Row coordinates(Point point) {
        Shape shape = shape(point);
        // The size asked for, unless whole rows cannot come near it.
        long asked = point.find(Workload.BATCH_SIZE).orElse(0L);
        return new Row()
                .put(BATCH.key(), Math.abs(asked - shape.batchBytes()) < asked / 10 ? asked : shape.batchBytes())
                .put(ROWS_PER_BATCH.key(), shape.rowsPerBatch())
                .putAll(point.row(varied));
    }

    /** A row's values of the varied knobs, such as "threads 2: "; empty if none varies. */
    String variant(Row row) {
        String words = variedColumns().stream()
                .filter(knob -> row.get(knob.key()) != null)
                .map(knob -> knob.label().toLowerCase(Locale.ROOT) + " " + knob.show(row))
                .collect(joining(", "));
        return words.isEmpty() ? "" : words + ": ";
    }

    private Shape shape(Point point) {
        Workload workload = new Workload(point);
        return original.map(data -> data.shape(workload)).orElseGet(workload::shape);
    }

    /** The smallest size is always tried, so that too little memory is an error and not an empty sweep. */
    private Stream<Point> fitting(Point setting, List<Long> sizes) {
        long roomyBytes = new Workload(setting).roomyBatchBytes();
        List<Point> fitting = sizes.stream()
                .map(size -> setting.with(Workload.BATCH_SIZE, size))
                .filter(point -> point.is(Workload.BATCH_SIZE, sizes.get(0))
                        || shape(point).batchBytes() <= roomyBytes)
                .toList();
        if (fitting.size() < sizes.size()) {
            notes.add("Memory is short, so batches above " + Units.formatBytes(roomyBytes) + " are left out.");
        }
        return fitting.stream();
    }
}
