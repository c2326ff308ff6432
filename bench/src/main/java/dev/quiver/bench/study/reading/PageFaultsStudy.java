package dev.quiver.bench.study.reading;

import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.JmhTrial;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Point;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Results;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Estimate;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.study.common.Finding;
import dev.quiver.bench.study.common.Verdict;
import dev.quiver.internal.settings.Allocators;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * Repeats the 2018 reading of 4 KiB binaries in batches of 100,000 rows, which spent most of its time in the kernel.
 *
 * <p>The notes give only a total, so the verdict on faults asks whether most pages take one. With more than four cores it sets
 * four threads against up to eight. Allocators that have an idle time return memory after a third of the last pause.
 */
public final class PageFaultsStudy extends ReadingStudy {
    /** The warm-up is short after two whole passes, but without one their faults would count as warm ones. */
    private static final Effort FULL = Effort.of(3, 100, 2, 400).warmingUpTo(3000);

    private static final Effort QUICK = Effort.of(1, 100, 4, 150).warmingUpTo(600);

    private static final List<String> BRIEF_ALLOCATORS =
            List.of(Allocators.NETTY, Contender.NETTY_TUNED, Contender.ARENA, "Arena:pages=small");
    private static final List<String> ALLOCATORS = List.of(
            Allocators.NETTY,
            Contender.NETTY_TUNED,
            Contender.ARENA,
            "Arena:pages=small",
            "Arena:pretouch=true",
            "Arena:trace=leaks");

    private static final int VALUE_BYTES = 4096;
    private static final int ROWS_PER_BATCH = 100_000;

    /** Still far above the 32 MiB up to which glibc reuses memory. */
    private static final int BRIEF_ROWS_PER_BATCH = 25_000;

    /** The published speed was highest here. */
    private static final int PEAK_THREADS = 4;

    private static final double PUBLISHED_KERNEL_SHARE = 0.66;

    /** Half of a GiB's 4 KiB pages. The notes give a total alone, so the effect is taken to be "most pages fault". */
    private static final int MANY_FAULTS_PER_GIB = 131_072;

    /** A pool may take two of its ticks beyond {@code quiver.idle} to let go, so it is told a part of the pause. */
    private static final int IDLE_TIMES_IN_PAUSE = 3;

    private static final Knob<Duration> PAUSE = Knob.time("--idle")
            .help("The pause before the 'after idle' pass (default: 600ms); 0 for no such pass. Pools return"
                    + " memory after a third of it, unless they have an idle setting.");

    public PageFaultsStudy() {
        super(
                "page-faults",
                "How much of reading large batches is page faults, and what removes them?",
                "The workload's flags take lists, and replace this study's own values: 4 KiB binaries in two batches of"
                        + " 100,000 rows (25,000 with --quick). Page size, pre-touch and tracing are settings of an allocator:"
                        + " --allocators Netty,Arena:pages=small:pretouch=false,Arena:trace=leaks.",
                PAUSE);
    }

    @Override
    protected void run(Request request, Rounds rounds, Report.Builder report) throws IOException, InterruptedException {
        int cores = Runtime.getRuntime().availableProcessors();
        List<Integer> threads =
                cores > PEAK_THREADS ? List.of(PEAK_THREADS, Math.min(cores, 2 * PEAK_THREADS)) : List.of(cores);
        Point published = published(request.choose(ROWS_PER_BATCH, BRIEF_ROWS_PER_BATCH), Collections.max(threads));
        Grid grid = under(request, published, request.choose(ALLOCATORS, BRIEF_ALLOCATORS));
        for (int count : threads) {
            grid = grid.and(under(request, published.with(Workload.THREADS, count), List.of(Allocators.NETTY)));
        }
        Duration pause = request.one(PAUSE).orElse(Duration.ofMillis(600));
        String traceFlag = "-Dquiver.trace.dir=" + Cleanup.folder();
        Results results = measure(
                grid,
                rounds,
                report,
                request.effort(FULL, QUICK),
                trial -> withPause(trial.jvmFlags(traceFlag), pause));
        report.input("pauseMillis", pause.toMillis())
                .columns(Figures.GBPS, Figures.FAULTS, Figures.KERNEL_SHARE, Figures.COLD_GBPS, Figures.COLD_FAULTS)
                .columns(Figures.IDLE_GBPS, Figures.IDLE_FAULTS, Figures.PEAK_RESIDENT);
        Figures.draw(
                report,
                (title, figure) ->
                        Chart.bars(title, Contender.KNOB.key(), figure).by(Grid.CASE));
        Row netty = ofNetty(results).findFirst().map(results::at).orElseGet(Row::new);
        Finding.conclude(report, rounds.load(), List.of(faults(netty), kernelShare(netty), scaling(results)));
    }

    /** As published, or with smaller batches where the memory would not hold one for each thread. */
    private static Point published(int wantedRows, int mostThreads) {
        long roomyRows = Workload.DEFAULT.roomyBatchBytes() / VALUE_BYTES * 2 / Math.max(2, mostThreads);
        int rows = (int) Math.max(1, Math.min(roomyRows, wantedRows));
        return Point.EMPTY
                .with(Workload.ROWS_PER_BATCH, rows)
                .with(Workload.ROWS, 2L * rows)
                .with(Workload.BINARY_SIZE, (long) VALUE_BYTES)
                .with(Workload.THREADS, 1);
    }

    private static JmhTrial withPause(JmhTrial trial, Duration pause) {
        Contender row = trial.contender();
        JmhTrial paused = trial.param(PAUSE.key(), pause);
        return pause.isZero() || !row.obeys("idle") || row.sets("idle")
                ? paused
                : paused.param(
                        Contender.KNOB.key(),
                        row.with("idle", pause.toMillis() / IDLE_TIMES_IN_PAUSE + "ms")
                                .name());
    }

    static Finding faults(Row netty) {
        String claim = "Netty faults on most pages it reads";
        String published = "171 million in all";
        double faults = netty.number(Figures.FAULTS.key());
        return Double.isNaN(faults)
                ? Finding.notMeasured(claim, published)
                : new Finding(
                        claim,
                        published,
                        Figures.FAULTS.show(netty) + " per GiB",
                        faults >= MANY_FAULTS_PER_GIB ? Verdict.SHOWS : Verdict.ABSENT);
    }

    static Finding kernelShare(Row netty) {
        String claim = "Most of its CPU time is the kernel's";
        Estimate share = netty.estimate(Figures.KERNEL_SHARE.key());
        if (Double.isNaN(share.mean())) {
            return Finding.notMeasured(claim, "66%");
        }
        Verdict verdict;
        if (share.low() > 0.5) {
            verdict = share.high() < PUBLISHED_KERNEL_SHARE ? Verdict.SMALLER : Verdict.SHOWS;
        } else {
            verdict = share.high() < 0.5 ? Verdict.ABSENT : Verdict.NOISE;
        }
        return new Finding(claim, "66%", Figures.KERNEL_SHARE.show(netty), verdict);
    }

    /** Sets the most threads that were run against four, or against one where four were not run. */
    private static Finding scaling(Results results) {
        String claim = "Its speed falls beyond 4 threads";
        String published = "it fell";
        Point most = ofNetty(results)
                .filter(point -> point.get(Workload.THREADS) > 1)
                .max(Comparator.comparing(point -> point.get(Workload.THREADS)))
                .orElse(null);
        if (most == null) {
            return Finding.notMeasured(claim, published);
        }
        int threads = most.get(Workload.THREADS);
        int fewer = threads > PEAK_THREADS ? PEAK_THREADS : 1;
        Row before = results.at(most.with(Workload.THREADS, fewer));
        Row after = results.at(most);
        String measured =
                Figures.GBPS.show(before) + " Gbps on " + fewer + ", " + Figures.GBPS.show(after) + " on " + threads;
        Verdict verdict = Finding.ofRatio(claim, published, 1, Figures.GBPS, before, after)
                .verdict();
        if (Runtime.getRuntime().availableProcessors() <= PEAK_THREADS) {
            // Here threads beyond four would slow down for want of cores, whatever the allocator.
            verdict = Verdict.NEEDS_CORES;
        } else if (threads <= PEAK_THREADS) {
            verdict = Verdict.NOT_MEASURED;
        }
        return new Finding(claim, published, measured, verdict);
    }
}
