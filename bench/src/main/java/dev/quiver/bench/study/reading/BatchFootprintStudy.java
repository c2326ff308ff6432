package dev.quiver.bench.study.reading;

import static dev.quiver.bench.job.data.Workload.ROWS_PER_BATCH;
import static dev.quiver.bench.job.data.Workload.THREADS;
import static dev.quiver.bench.job.data.Workload.TYPE;

import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.job.data.ValueType;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.Point;
import dev.quiver.bench.measure.Ranking;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Results;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.study.common.Finding;
import dev.quiver.internal.settings.Allocators;
import java.io.IOException;
import java.util.List;
import java.util.function.IntPredicate;

/** Repeats the 2018 finding that the same data read much faster in smaller batches. */
public final class BatchFootprintStudy extends ReadingStudy {
    private static final Effort FULL = Effort.of(3, 400, 2, 300).warmingUpTo(3000);
    private static final Effort QUICK = Effort.of(1, 200, 4, 100).warmingUpTo(600);

    private static final int LARGE_ROWS = 100_000;
    private static final int SMALL_ROWS = 10_000;
    private static final int PUBLISHED_THREADS = 16;

    /** 1 MB of ints. */
    private static final int BEST_INT_ROWS = 250_000;

    public BatchFootprintStudy() {
        super(
                "batch-footprint",
                "Do the same data read faster in smaller batches?",
                "The workload's flags take lists, and replace this study's own values: 1 KiB binaries in batches of"
                        + " 100,000 and 10,000 rows, on one thread and on all cores up to 16, and ints in batches of 0.1, 1"
                        + " and 10 MB. For example: --source heap,off-heap.");
    }

    @Override
    protected void run(Request request, Rounds rounds, Report.Builder report) throws IOException, InterruptedException {
        Grid grid = read(
                request,
                ValueType.BINARY,
                List.of(LARGE_ROWS, SMALL_ROWS),
                1,
                Allocators.NETTY,
                Contender.NETTY_TUNED,
                Contender.ARENA);
        if (!request.quick()) {
            int threads = Math.min(PUBLISHED_THREADS, Runtime.getRuntime().availableProcessors());
            grid = grid.and(read(request, ValueType.BINARY, List.of(LARGE_ROWS, SMALL_ROWS), threads, Allocators.NETTY))
                    .and(read(request, ValueType.INT, List.of(25_000, BEST_INT_ROWS, 2_500_000), 1, Allocators.NETTY));
        }
        Results results = measure(grid, rounds, report, request.effort(FULL, QUICK), trial -> trial);
        report.columns(BATCH, Figures.GBPS, Figures.FAULTS, Figures.KERNEL_SHARE, Figures.PEAK_RESIDENT);
        Figures.draw(
                report, (title, figure) -> Chart.bars(title, Grid.CASE, figure).by(Contender.KNOB.key()));
        Finding.conclude(
                report,
                rounds.load(),
                List.of(
                        smallerBatches(results, count -> count == 1, "1 thread", "2.0x (13 to 26 Gbps)", 26 / 13.0),
                        smallerBatches(results, count -> count > 1, "many threads", "2.8x to 3.3x on 16", 130 / 47.0)
                                .needing(PUBLISHED_THREADS),
                        bestForInts(results)));
    }

    private static Grid read(
            Request request, ValueType type, List<Integer> rowsPerBatch, int threads, String... allocators)
            throws IOException, InterruptedException {
        Grid grid = new Grid(List.of());
        for (int rows : rowsPerBatch) {
            grid = grid.and(under(
                    request,
                    Point.EMPTY.with(ROWS_PER_BATCH, rows).with(TYPE, type).with(THREADS, threads),
                    List.of(allocators)));
        }
        return grid;
    }

    private static Finding smallerBatches(
            Results results, IntPredicate threads, String onWhat, String published, double ratio) {
        String claim = "10,000 rows over 100,000, ";
        return ofNetty(results)
                .filter(point -> point.is(TYPE, ValueType.BINARY)
                        && point.is(ROWS_PER_BATCH, LARGE_ROWS)
                        && threads.test(point.get(THREADS)))
                .findFirst()
                .map(large -> Finding.ofRatio(
                        claim + (large.is(THREADS, 1) ? onWhat : large.get(THREADS) + " threads"),
                        published,
                        ratio,
                        Figures.GBPS,
                        results.at(large.with(ROWS_PER_BATCH, SMALL_ROWS)),
                        results.at(large)))
                .orElseGet(() -> Finding.notMeasured(claim + onWhat, published));
    }

    /** Sets 1 MB against the best of the other sizes. */
    private static Finding bestForInts(Results results) {
        Point best = ofNetty(results)
                .filter(point -> point.is(TYPE, ValueType.INT) && point.is(ROWS_PER_BATCH, BEST_INT_ROWS))
                .findFirst()
                .orElse(Point.EMPTY);
        List<Row> others = ofNetty(results)
                .filter(other -> !other.equals(best)
                        && other.with(ROWS_PER_BATCH, BEST_INT_ROWS).equals(best))
                .map(results::at)
                .toList();
        Row rival = Ranking.of(others, Figures.GBPS).best().orElseGet(Row::new);
        return Finding.ofRatio(
                "Ints: 1 MB batches over the next best", "1 MB was best", 1, Figures.GBPS, results.at(best), rival);
    }
}
