package dev.quiver.bench.study.reading;

import dev.quiver.bench.cli.AllocatorOptions;
import dev.quiver.bench.read.Knob;
import dev.quiver.bench.read.Reading;
import dev.quiver.bench.read.Workload;
import dev.quiver.bench.read.WorkloadOptions;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Ranking;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.runner.Contender;
import dev.quiver.bench.runner.Effort;
import dev.quiver.bench.runner.Job;
import dev.quiver.bench.study.Finding;
import dev.quiver.bench.study.Grid;
import dev.quiver.bench.study.Study;
import dev.quiver.internal.Allocators;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.IntPredicate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Repeats the 2018 finding that the same data read much faster in smaller batches. */
@Command(
        name = "batch-footprint",
        description = "Do the same data read faster in smaller batches?",
        footer = "The workload's flags take lists, and replace this study's own values: 1 KiB binaries in batches of"
                + " 100,000 and 10,000 rows, on one thread and on all cores up to 16, and ints in batches of 0.1, 1"
                + " and 10 MB. For example: --source heap,off-heap.",
        modelTransformer = WorkloadOptions.class)
public final class BatchFootprintStudy extends Study {
    private static final Effort FULL = new Effort(3, Duration.ofMillis(400), 2, Duration.ofMillis(300));
    private static final Effort QUICK = new Effort(1, Duration.ofMillis(200), 4, Duration.ofMillis(100));

    private static final Column BATCH = Column.of(Plan.BATCH_BYTES, "Batch", Unit.BYTES);

    private static final String LARGE_ROWS = "100000";
    private static final String SMALL_ROWS = "10000";
    private static final int PUBLISHED_THREADS = 16;

    /** 1 MB of ints. */
    private static final String BEST_INT_ROWS = "250000";

    private static final List<String> INT_ROWS = List.of("25000", BEST_INT_ROWS, "2500000");

    @Mixin
    private AllocatorOptions allocators;

    @Override
    protected List<Finding> run(Report.Builder report) throws IOException, InterruptedException {
        Readings readings = plan().measure(report, chooseEffort(report, FULL, QUICK), job -> job);
        report.columns(BATCH, Reading.GBPS, Reading.FAULTS, Reading.KERNEL_SHARE, Reading.PEAK_RESIDENT)
                .chart(chart("Throughput", Reading.GBPS))
                .chart(chart("Page faults", Reading.FAULTS))
                .chart(chart("Kernel share of CPU", Reading.KERNEL_SHARE))
                .chart(chart("Memory", Reading.PEAK_RESIDENT));
        return List.of(
                smallerBatches(readings, count -> count == 1, "1 thread", "2.0x (13 to 26 Gbps)", 26 / 13.0),
                smallerBatches(readings, count -> count > 1, "many threads", "2.8x to 3.3x on 16", 130 / 47.0)
                        .needing(PUBLISHED_THREADS),
                bestForInts(readings));
    }

    private Plan plan() throws IOException, InterruptedException {
        List<Contender> netty = allocators.chosen(List.of(Allocators.NETTY), Reading.EXTRAS);
        List<Contender> both = allocators.chosen(List.of(Allocators.NETTY, Reading.ARENA), Reading.EXTRAS);
        int threads = Math.min(PUBLISHED_THREADS, Runtime.getRuntime().availableProcessors());
        Plan plan = new Plan(WorkloadOptions.all(spec, /* hasFile= */ false));
        for (String rows : List.of(LARGE_ROWS, SMALL_ROWS)) {
            plan.add(workload("binary", rows, 1), both);
        }
        if (!effort.quick()) {
            List.of(LARGE_ROWS, SMALL_ROWS).forEach(rows -> plan.add(workload("binary", rows, threads), netty));
            INT_ROWS.forEach(rows -> plan.add(workload("int", rows, 1), netty));
        }
        return plan;
    }

    private static Workload workload(String type, String rowsPerBatch, int threads) {
        return Workload.DEFAULT
                .with(Knob.TYPE, type)
                .with(Knob.ROWS_PER_BATCH, rowsPerBatch)
                .with(Knob.THREADS, Integer.toString(threads));
    }

    private static Chart chart(String title, Column figure) {
        return Chart.bars(title, Grid.CASE, figure.key()).by(Job.ALLOCATOR);
    }

    private static Finding smallerBatches(
            Readings readings, IntPredicate threads, String onWhat, String published, double ratio) {
        String claim = "10,000 rows over 100,000, ";
        return readings.first(workload -> is(workload, "binary", LARGE_ROWS) && threads.test(workload.threads()))
                .map(large -> Finding.ofRatio(
                        claim + (large.threads() == 1 ? onWhat : large.threads() + " threads"),
                        published,
                        ratio,
                        Reading.GBPS,
                        readings.netty(large.with(Knob.ROWS_PER_BATCH, SMALL_ROWS)),
                        readings.netty(large)))
                .orElseGet(() -> Finding.notMeasured(claim + onWhat, published));
    }

    /** Sets 1 MB against the best of the other sizes. */
    private static Finding bestForInts(Readings readings) {
        String claim = "Ints: 1 MB batches over the next best";
        String published = "1 MB was best";
        Workload best =
                readings.first(workload -> is(workload, "int", BEST_INT_ROWS)).orElse(Workload.DEFAULT);
        List<Row> others = readings
                .where(other -> !other.equals(best)
                        && other.with(Knob.ROWS_PER_BATCH, BEST_INT_ROWS).equals(best))
                .stream()
                .map(readings::netty)
                .toList();
        Row rival = Ranking.of(others, Reading.GBPS.key(), /* higherIsBetter= */ true)
                .best()
                .orElseGet(Row::new);
        return Finding.ofRatio(claim, published, 1, Reading.GBPS, readings.netty(best), rival);
    }

    private static boolean is(Workload workload, String type, String rowsPerBatch) {
        return workload.equals(workload.with(Knob.TYPE, type).with(Knob.ROWS_PER_BATCH, rowsPerBatch));
    }
}
