package dev.quiver.bench.study.footprint;

import dev.quiver.Quiver;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.JmhTrial;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Outcome;
import dev.quiver.bench.measure.Point;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Results;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.study.common.Finding;
import dev.quiver.bench.study.common.Study;
import dev.quiver.bench.study.common.Verdict;
import dev.quiver.bench.study.footprint.FootprintBenchmark.Kept;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.settings.Allocators;
import java.io.IOException;
import java.util.List;

/** Weighs live buffers and batches with JOL, and looks for the validity buffers that the 2018 notes saw. */
public final class FootprintStudy extends Study {
    /** These are counts, which a second fork would only repeat. */
    private static final Effort ONCE = Effort.of(1, 0, 1, 1000);

    /** A stored batch is one {@code byte[]}. */
    private static final int MOST_DATA_BYTES = 256 << 20;

    /** JOL needs some seconds and some hundred MiB of heap to walk this many vectors. */
    private static final int MOST_VECTORS = 200_000;

    /** The heap that is touched beforehand, so that its growth does not count as resident: this, and more by size. */
    private static final long BASE_HEAP_BYTES = 96 << 20;

    private static final long HEAP_BYTES_PER_VECTOR = 8 << 10;

    private static final Knob<Integer> ROWS =
            Knob.count("--rows-per-batch", 1, Integer.MAX_VALUE).help("Default: 1500.");
    private static final Knob<Integer> COLUMNS =
            Knob.count("--columns", 1, MOST_VECTORS).help("Of ints. Default: 4.");
    private static final Knob<Integer> COUNT =
            Knob.count("--count", 1, MOST_VECTORS).help("Buffers or batches kept alive. Default: 4096.");
    private static final Knob<Kept> SHAPE = FootprintBenchmark.SHAPE;

    private static final Column HEAP = Column.lower("heapBytes", "Heap", Unit.BYTES);
    private static final Column ALLOCATIONS = Column.of("allocations", "Allocations", Unit.COUNT);
    private static final Column RESIDENT = Column.of("residentBytes", "Resident", Unit.BYTES);
    private static final List<Column> FIGURES = List.of(
            HEAP,
            ALLOCATIONS,
            Column.of("requestedBytes", "Requested", Unit.BYTES),
            Column.of("heldBytes", "Held", Unit.BYTES),
            RESIDENT);

    public FootprintStudy() {
        super(
                "object-footprint",
                "What does a live buffer or batch cost, on the heap and off it?",
                "",
                List.of(ROWS, COLUMNS, COUNT),
                ARROW_NOTES);
    }

    @Override
    protected void run(Request request, Rounds rounds, Report.Builder report) throws IOException, InterruptedException {
        int columns = request.one(COLUMNS).orElse(4);
        int count = request.one(COUNT).orElse(4096);
        int rows = request.one(ROWS).orElse(1500);
        Knob.within(COUNT.flag(), count, 1, MOST_VECTORS / columns);
        Knob.within(ROWS.flag(), rows, 1, MOST_DATA_BYTES / FootprintBenchmark.dataBytes(1, columns));
        long dataBytes = FootprintBenchmark.dataBytes(rows, columns);
        long heapBytes = BASE_HEAP_BYTES + HEAP_BYTES_PER_VECTOR * count * columns + 4 * dataBytes;
        // Arrow's rounding at most doubles a size.
        checkRoom(
                2.0 * dataBytes * count + heapBytes,
                ProcFiles.availableBytes(),
                "memory",
                "--count, --rows-per-batch or --columns");

        Point sizes = Point.EMPTY.with(ROWS, rows).with(COLUMNS, columns).with(COUNT, count);
        Grid grid = Grid.UNIT
                .by(SHAPE, List.of(Kept.values()))
                .by(
                        Contender.KNOB,
                        request.allocators(
                                request.choose(
                                        Quiver.allocators().stream()
                                                .filter(Contender.names()::contains)
                                                .toList(),
                                        List.of(Allocators.NETTY, Contender.ARENA)),
                                List.of()));
        Results results = grid.measure(
                rounds,
                report,
                request.effort(ONCE, ONCE),
                point -> JmhTrial.of(FootprintBenchmark.class, "weigh", point.with(sizes))
                        .jvmFlags("-Xms" + (heapBytes >> 20) + "m", FootprintBenchmark.NO_OPTIMIZER)
                        .warmupSlices(0),
                FootprintStudy::figures);
        report.input(ROWS.key(), rows)
                .input(COLUMNS.key(), columns)
                .input("dataBytes", dataBytes)
                .input(COUNT.key(), count)
                .columns(grid.columns())
                .columns(FIGURES)
                .chart(Chart.bars("Heap bytes", SHAPE.key(), HEAP.key()).by(Contender.KNOB.key()))
                .chart(Chart.bars("Resident bytes", SHAPE.key(), RESIDENT.key()).by(Contender.KNOB.key()))
                .note("Figures are for one buffer or batch. Neither batch has a null: the bitmap-batch is stored with"
                        + " validity bitmaps, as Arrow Java writes it, and the bare-batch without, as pyarrow does."
                        + " Requested is after Arrow's rounding. Arrow's own managers do not say what they hold.");
        Finding.concludeCounts(
                report,
                List.of(
                        validity("bitmaps stored", results, Kept.BITMAP_BATCH, columns),
                        validity("none stored", results, Kept.BARE_BATCH, columns)));
    }

    private static Row figures(Outcome<Point> outcome) {
        Row row = new Row();
        FIGURES.forEach(figure -> row.put(figure.key(), Math.rint(outcome.mean(figure.key()))));
        return row;
    }

    /** A batch's body is one allocation, so any further one is a validity buffer. */
    private static Finding validity(String stored, Results results, Kept shape, int columns) {
        String claim = "Validity buffers with no nulls: " + stored;
        String published = "allocated for each batch";
        return results.points()
                .filter(point ->
                        point.is(SHAPE, shape) && results.at(point).failure().isEmpty())
                .map(point -> Math.round(results.at(point).number(ALLOCATIONS.key())) - 1)
                .findFirst()
                .map(extra -> new Finding(
                        claim,
                        published,
                        extra + " per batch of " + columns + " columns",
                        extra > 0 ? Verdict.SHOWS : Verdict.ABSENT))
                .orElseGet(() -> Finding.notMeasured(claim, published));
    }
}
