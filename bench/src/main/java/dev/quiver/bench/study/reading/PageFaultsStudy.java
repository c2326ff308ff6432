package dev.quiver.bench.study.reading;

import dev.quiver.bench.cli.AllocatorOptions;
import dev.quiver.bench.cli.TimeConverter;
import dev.quiver.bench.read.Knob;
import dev.quiver.bench.read.Reading;
import dev.quiver.bench.read.Workload;
import dev.quiver.bench.read.WorkloadOptions;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.runner.Cleanup;
import dev.quiver.bench.runner.Contender;
import dev.quiver.bench.runner.Effort;
import dev.quiver.bench.runner.Estimate;
import dev.quiver.bench.runner.Job;
import dev.quiver.bench.study.Finding;
import dev.quiver.bench.study.Grid;
import dev.quiver.bench.study.Study;
import dev.quiver.bench.study.Verdict;
import dev.quiver.internal.Allocators;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Repeats the 2018 reading of 4 KiB binaries in batches of 100,000 rows, which spent most of its time in the kernel. */
@Command(
        name = "page-faults",
        description = "How much of reading large batches is page faults, and what removes them?",
        footer =
                "The workload's flags take lists, and replace this study's own values: 4 KiB binaries in two batches of"
                        + " 100,000 rows (25,000 with --quick). Page size, pre-touch and tracing are settings of an allocator:"
                        + " --allocators Netty,Arena:pages=small:pretouch=false,Arena:trace=leaks.",
        modelTransformer = WorkloadOptions.class)
public final class PageFaultsStudy extends Study {
    /** The warm-up is short after two whole passes, but without one their faults would count as warm ones. */
    private static final Effort FULL = new Effort(3, Duration.ofMillis(100), 2, Duration.ofMillis(400));

    private static final Effort QUICK = new Effort(1, Duration.ofMillis(100), 4, Duration.ofMillis(150));

    private static final List<String> BRIEF_ALLOCATORS = List.of(Allocators.NETTY, Reading.ARENA, "Arena:pages=small");
    private static final List<String> ALLOCATORS =
            List.of(Allocators.NETTY, Reading.ARENA, "Arena:pages=small", "Arena:pretouch=false", "Arena:trace=leaks");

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

    @Mixin
    private AllocatorOptions allocators;

    @Option(
            names = "--idle",
            paramLabel = "TIME",
            converter = TimeConverter.class,
            description = "The pause before the 'after idle' pass (default: 600ms); 0 for no such pass. Pools return"
                    + " memory after a third of it, unless they have an idle setting.")
    private Duration pause = Duration.ofMillis(600);

    @Override
    protected List<Finding> run(Report.Builder report) throws IOException, InterruptedException {
        int cores = Runtime.getRuntime().availableProcessors();
        List<Integer> threads =
                cores > PEAK_THREADS ? List.of(PEAK_THREADS, Math.min(cores, 2 * PEAK_THREADS)) : List.of(cores);
        Workload published = published(threads.get(threads.size() - 1));
        Plan plan = new Plan(WorkloadOptions.all(spec, /* hasFile= */ false));
        plan.add(published, allocators.chosen(effort.quick() ? BRIEF_ALLOCATORS : ALLOCATORS, Reading.EXTRAS));
        for (int count : threads) {
            plan.add(
                    published.with(Knob.THREADS, Integer.toString(count)),
                    allocators.chosen(List.of(Allocators.NETTY), Reading.EXTRAS));
        }
        String traceFlag = "-Dquiver.trace.dir=" + Cleanup.folder();
        Readings readings =
                plan.measure(report, chooseEffort(report, FULL, QUICK), job -> withPause(job.jvmFlags(traceFlag)));
        report.input("pauseMillis", pause.toMillis())
                .columns(Reading.GBPS, Reading.FAULTS, Reading.KERNEL_SHARE, Reading.COLD_GBPS, Reading.COLD_FAULTS)
                .columns(Reading.IDLE_GBPS, Reading.IDLE_FAULTS, Reading.PEAK_RESIDENT)
                .chart(chart("Warm throughput", Reading.GBPS))
                .chart(chart("Cold first pass", Reading.COLD_GBPS))
                .chart(chart("Page faults once warm", Reading.FAULTS))
                .chart(chart("Kernel share of CPU", Reading.KERNEL_SHARE))
                .chart(chart("Memory", Reading.PEAK_RESIDENT));
        Row netty = readings.first(workload -> true).map(readings::netty).orElseGet(Row::new);
        return List.of(faults(netty), kernelShare(netty), scaling(readings));
    }

    /** As published, or with smaller batches where the memory would not hold one for each thread. */
    private Workload published(int mostThreads) {
        long roomyRows = Workload.DEFAULT.roomyBatchBytes() / VALUE_BYTES * 2 / Math.max(2, mostThreads);
        long rows = Math.max(1, Math.min(roomyRows, effort.quick() ? BRIEF_ROWS_PER_BATCH : ROWS_PER_BATCH));
        return Workload.DEFAULT
                .with(Knob.BINARY_SIZE, Integer.toString(VALUE_BYTES))
                .with(Knob.ROWS_PER_BATCH, Long.toString(rows))
                .with(Knob.ROWS, Long.toString(2 * rows))
                .with(Knob.THREADS, "1");
    }

    private Job withPause(Job job) {
        if (pause.isZero()) {
            return job;
        }
        Job paused = job.param("idle", pause.toMillis() + "ms");
        // Arrow's own managers have no such setting, and would say so.
        String manager = Contender.of(Contender.of(job.allocator()).spec()).base();
        return manager.equals(Allocators.NETTY) || manager.equals(Allocators.UNSAFE)
                ? paused
                : paused.jvmFlags("-Dquiver.idle=" + pause.toMillis() / IDLE_TIMES_IN_PAUSE + "ms");
    }

    private static Chart chart(String title, Column figure) {
        return Chart.bars(title, Job.ALLOCATOR, figure.key()).by(Grid.CASE);
    }

    static Finding faults(Row netty) {
        String claim = "Netty faults on most pages it reads";
        String published = "171 million in all";
        double faults = netty.number(Reading.FAULTS.key());
        return Double.isNaN(faults)
                ? Finding.notMeasured(claim, published)
                : new Finding(
                        claim,
                        published,
                        Reading.FAULTS.show(netty) + " per GiB",
                        faults >= MANY_FAULTS_PER_GIB ? Verdict.SHOWS : Verdict.ABSENT);
    }

    static Finding kernelShare(Row netty) {
        String claim = "Most of its CPU time is the kernel's";
        Estimate share = netty.estimate(Reading.KERNEL_SHARE.key());
        if (Double.isNaN(share.mean())) {
            return Finding.notMeasured(claim, "66%");
        }
        Verdict verdict;
        if (share.low() > 0.5) {
            verdict = share.high() < PUBLISHED_KERNEL_SHARE ? Verdict.SMALLER : Verdict.SHOWS;
        } else {
            verdict = share.high() < 0.5 ? Verdict.ABSENT : Verdict.NOISE;
        }
        return new Finding(claim, "66%", Reading.KERNEL_SHARE.show(netty), verdict);
    }

    /** Sets the most threads that were run against four, or against one where four were not run. */
    private static Finding scaling(Readings readings) {
        String claim = "Its speed falls beyond 4 threads";
        String published = "it fell";
        Workload most = readings.where(workload -> workload.threads() > 1).stream()
                .max(Comparator.comparingInt(Workload::threads))
                .orElse(null);
        if (most == null) {
            return Finding.notMeasured(claim, published);
        }
        int fewer = most.threads() > PEAK_THREADS ? PEAK_THREADS : 1;
        Row before = readings.netty(most.with(Knob.THREADS, Integer.toString(fewer)));
        Row after = readings.netty(most);
        String measured = Reading.GBPS.show(before) + " Gbps on " + fewer + ", " + Reading.GBPS.show(after) + " on "
                + most.threads();
        Verdict verdict = Finding.ofRatio(claim, published, 1, Reading.GBPS, before, after)
                .verdict();
        if (Runtime.getRuntime().availableProcessors() <= PEAK_THREADS) {
            // Here threads beyond four would slow down for want of cores, whatever the allocator.
            verdict = Verdict.NEEDS_CORES;
        } else if (most.threads() <= PEAK_THREADS) {
            verdict = Verdict.NOT_MEASURED;
        }
        return new Finding(claim, published, measured, verdict);
    }
}
