package dev.quiver.bench.compare;

import dev.quiver.bench.cli.EffortOptions;
import dev.quiver.bench.read.ClassArchive;
import dev.quiver.bench.read.Dataset;
import dev.quiver.bench.read.Reading;
import dev.quiver.bench.read.Workload;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Ranking;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.runner.Contender;
import dev.quiver.bench.runner.Effort;
import dev.quiver.bench.runner.JmhRunner;
import dev.quiver.bench.runner.Job;
import dev.quiver.bench.runner.Progress;
import dev.quiver.internal.Units;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one dataset under each allocator. */
final class FileComparison {
    /** About two minutes for a dozen allocators. */
    private static final Effort FULL = new Effort(4, Duration.ofMillis(400), 3, Duration.ofMillis(250));

    private static final Effort QUICK = new Effort(1, Duration.ofMillis(150), 3, Duration.ofMillis(100));

    /** As many forks as end within 30 s. */
    private static final int QUICK_FORKS_IN_ALL = 12;

    /** Student's t for two forks is 12.7, which makes an interval that says nothing. */
    private static final int FEWEST_USEFUL_FORKS = 3;

    /** A first guess at the cold pass, which each fork makes over the whole file. */
    private static final double COLD_BYTES_PER_SECOND = 2e9;

    private FileComparison() {}

    static Report run(@Nullable Path file, Workload workload, List<Contender> contenders, EffortOptions options)
            throws IOException, InterruptedException {
        int forks = Math.min(FULL.forks(), QUICK_FORKS_IN_ALL / contenders.size());
        Effort quick = QUICK.withForks(forks < FEWEST_USEFUL_FORKS ? 1 : forks);
        Effort effort = options.choose(FULL, quick);
        try (Dataset data = dataset(file, workload)) {
            if (data.isEmpty()) {
                effort = new Effort(1, Duration.ZERO, 1, Duration.ofMillis(1));
            }
            ClassArchive.prepare(contenders.size() * effort.forks());
            List<Job> jobs = new ArrayList<>();
            for (Contender contender : contenders) {
                jobs.add(Reading.job(data, workload, contender.name()));
            }
            Progress.say("Comparing " + jobs.size() + " ways to read " + Units.formatBytes(data.dataBytes()) + ": "
                    + Progress.about(jobs.size()
                            * (effort.seconds() + effort.forks() * (data.dataBytes() / COLD_BYTES_PER_SECOND)))
                    + ".");
            return report(file, data, workload, effort, Reading.rows(JmhRunner.run(jobs, effort)));
        }
    }

    private static Dataset dataset(@Nullable Path file, Workload workload) throws IOException {
        if (file == null) {
            return Dataset.generate(workload);
        }
        Dataset original = Dataset.of(file, workload);
        if (!workload.setsBatches() || original.isEmpty()) {
            return original;
        }
        try (original) {
            return original.rebatch(workload);
        }
    }

    private static Report report(@Nullable Path file, Dataset data, Workload workload, Effort effort, List<Row> rows)
            throws IOException {
        Report.Builder report = Report.builder(
                        "compare",
                        "Reading " + (file == null ? "the built-in workload" : file) + " under each allocator")
                .columns(
                        Reading.ALLOCATOR,
                        Reading.GBPS,
                        Reading.RATIO,
                        Reading.FAULTS,
                        Reading.THREAD_FAULTS,
                        Reading.KERNEL_SHARE,
                        Reading.PEAK_RESIDENT,
                        Reading.HUGE_PAGE_SHARE,
                        Reading.COLD_GBPS);
        if (file != null) {
            report.input("file", file.toString());
        }
        data.describe(report);
        report.input("largestBatchBytes", data.largestBatchBytes())
                .input("source", Reading.sourceName(data, workload))
                .input("threads", workload.threads());
        Reading.describe(report, workload.given());
        effort.describe(report);
        rows.forEach(report::row);
        String name = Reading.ALLOCATOR.key();
        report.chart(Chart.bars("Throughput once warm, with 95% intervals", name, Reading.GBPS.key()))
                .chart(Chart.bars("Page faults per GiB", name, Reading.FAULTS.key()))
                .chart(Chart.bars("Kernel share of CPU", name, Reading.KERNEL_SHARE.key()))
                .chart(Chart.bars("Peak resident memory", name, Reading.PEAK_RESIDENT.key()))
                .chart(Chart.bars("Cold first pass, pre-touch included", name, Reading.COLD_GBPS.key()));
        if (!rows.isEmpty() && rows.stream().allMatch(row -> row.failure().isEmpty())) {
            report.note("Every row read the same bytes: checksum " + data.checksum() + ".");
        }
        if (data.isEmpty()) {
            return report.conclude("No real difference: the file holds no data to read.")
                    .build();
        }
        List<Row> allocators =
                rows.stream().filter(row -> Reading.isAllocator(row.text(name))).toList();
        Recommendation.lines(Ranking.of(allocators, Reading.GBPS.key(), true)).forEach(report::conclude);
        return report.build();
    }
}
