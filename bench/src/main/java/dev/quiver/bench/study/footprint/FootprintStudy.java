package dev.quiver.bench.study.footprint;

import dev.quiver.Quiver;
import dev.quiver.bench.cli.AllocatorOptions;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.runner.Effort;
import dev.quiver.bench.runner.Job;
import dev.quiver.bench.runner.Outcome;
import dev.quiver.bench.study.Finding;
import dev.quiver.bench.study.Grid;
import dev.quiver.bench.study.Knobs;
import dev.quiver.bench.study.Study;
import dev.quiver.bench.study.Verdict;
import dev.quiver.internal.os.ProcFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Weighs live buffers and batches with JOL, and looks for the validity buffers that the 2018 notes saw. */
@Command(name = "object-footprint", description = "What does a live buffer or batch cost, on the heap and off it?")
public final class FootprintStudy extends Study {
    /** These are counts, which a second fork would only repeat. */
    private static final Effort ONCE = new Effort(1, Duration.ZERO, 1, Duration.ofSeconds(1));

    private static final Column SHAPE = Column.key("shape", "Each");
    private static final Column HEAP = Column.lower("heapBytes", "Heap", Unit.BYTES);
    private static final Column ALLOCATIONS = Column.of("allocations", "Allocations", Unit.COUNT);
    private static final Column RESIDENT = Column.of("residentBytes", "Resident", Unit.BYTES);
    private static final List<Column> FIGURES = List.of(
            HEAP,
            ALLOCATIONS,
            Column.of("requestedBytes", "Requested", Unit.BYTES),
            Column.of("heldBytes", "Held", Unit.BYTES),
            RESIDENT);

    /** A stored batch is one {@code byte[]}. */
    private static final int MOST_DATA_BYTES = 256 << 20;

    /** JOL needs some seconds and some hundred MiB of heap to walk this many vectors. */
    private static final int MOST_VECTORS = 200_000;

    /** The heap that is touched beforehand, so that its growth does not count as resident: this, and more by size. */
    private static final long BASE_HEAP_BYTES = 96 << 20;

    private static final long HEAP_BYTES_PER_VECTOR = 8 << 10;

    @Mixin
    private AllocatorOptions allocators;

    @Option(
            names = "--rows-per-batch",
            paramLabel = "N",
            converter = Knobs.Count.class,
            description = "Default: ${DEFAULT-VALUE}.")
    private int rows = 1500;

    @Option(
            names = "--columns",
            paramLabel = "N",
            converter = Knobs.Count.class,
            description = "Of ints. Default: ${DEFAULT-VALUE}.")
    private int columns = 4;

    @Option(
            names = "--count",
            paramLabel = "N",
            converter = Knobs.Count.class,
            description = "Buffers or batches kept alive. Default: ${DEFAULT-VALUE}.")
    private int count = 4096;

    @Override
    protected List<Finding> run(Report.Builder report) throws IOException, InterruptedException {
        checkSizes();
        long dataBytes = FootprintBenchmark.dataBytes(rows, columns);
        long heapBytes = BASE_HEAP_BYTES + HEAP_BYTES_PER_VECTOR * count * columns + 4 * dataBytes;
        // Arrow's rounding at most doubles a size.
        Knobs.checkRoom(
                2.0 * dataBytes * count + heapBytes,
                ProcFiles.availableBytes(),
                "memory",
                "--count, --rows-per-batch or --columns");
        Grid grid = new Grid()
                .by(SHAPE, Knobs.names(List.of(Shape.values())))
                .byAllocator(allocators.chosen(effort.quick() ? List.of("Netty", "Arena") : Quiver.allocators()));
        List<Row> results = grid.measure(
                report,
                effort.choose(ONCE, ONCE),
                point -> grid.job(FootprintBenchmark.class, "weigh", point)
                        .param("rowsPerBatch", rows)
                        .param("columns", columns)
                        .param("count", count)
                        .jvmFlags("-Xms" + (heapBytes >> 20) + "m"),
                FootprintStudy::figures);
        report.input("rowsPerBatch", rows)
                .input("columns", columns)
                .input("dataBytes", dataBytes)
                .input("count", count)
                .columns(FIGURES.toArray(Column[]::new))
                .chart(Chart.bars("Heap bytes", SHAPE.key(), HEAP.key()).by(Job.ALLOCATOR))
                .chart(Chart.bars("Resident bytes", SHAPE.key(), RESIDENT.key()).by(Job.ALLOCATOR))
                .note("Figures are for one buffer or batch. Neither batch has a null: the bitmap-batch is stored with"
                        + " validity bitmaps, as Arrow Java writes it, and the bare-batch without, as pyarrow does."
                        + " Requested is after Arrow's rounding. Arrow's own managers do not say what they hold.");
        return List.of(
                validity("Validity buffers with no nulls: bitmaps stored", results, "bitmap-batch"),
                validity("Validity buffers with no nulls: none stored", results, "bare-batch"));
    }

    private void checkSizes() {
        Knobs.within("--columns", List.of(columns), 1, MOST_VECTORS);
        Knobs.within("--count", List.of(count), 1, MOST_VECTORS / columns);
        Knobs.within("--rows-per-batch", List.of(rows), 1, MOST_DATA_BYTES / FootprintBenchmark.dataBytes(1, columns));
    }

    private static Row figures(Outcome<Job> outcome) {
        Row row = new Row();
        FIGURES.forEach(figure -> row.put(figure.key(), Math.rint(outcome.mean(figure.key()))));
        return row;
    }

    /** A batch's body is one allocation, so any further one is a validity buffer. */
    private Finding validity(String claim, List<Row> results, String shape) {
        String published = "allocated for each batch";
        return Grid.where(results, SHAPE, shape).stream()
                .filter(row -> row.failure().isEmpty())
                .map(row -> Math.round(row.number(ALLOCATIONS.key())) - 1)
                .findFirst()
                .map(extra -> new Finding(
                        claim,
                        published,
                        extra + " per batch of " + columns + " columns",
                        extra > 0 ? Verdict.SHOWS : Verdict.ABSENT))
                .orElseGet(() -> Finding.notMeasured(claim, published));
    }
}
