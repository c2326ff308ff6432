package dev.quiver.bench.command;

import dev.quiver.bench.job.Comparison;
import dev.quiver.bench.job.Workloads;
import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.Ranking;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Results;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Does a job on one dataset under each allocator. */
final class FileComparison {
    private static final Effort FULL = Effort.of(4, 400, 3, 250);
    private static final Effort QUICK = Effort.of(1, 150, 3, 100);

    /** As many forks as end within 30 s. */
    private static final int QUICK_FORKS_IN_ALL = 12;

    /** Student's t for two forks is 12.7, which makes an interval that says nothing. */
    private static final int FEWEST_USEFUL_FORKS = 3;

    private FileComparison() {}

    static Report run(@Nullable Path file, Request request) throws IOException, InterruptedException {
        List<String> usual = Stream.concat(Contender.names().stream(), Figures.EXTRA_ROWS.stream())
                .toList();
        Grid grid = new Grid(List.of(Workloads.one(request, file != null)))
                .by(Contender.KNOB, request.allocators(usual, Figures.EXTRA_ROWS));
        int forks = Math.min(FULL.forks(), QUICK_FORKS_IN_ALL / grid.points().size());
        Effort effort = request.effort(FULL, QUICK.withForks(forks < FEWEST_USEFUL_FORKS ? 1 : forks));
        try (Comparison comparison = new Comparison(file)) {
            Results results = comparison.inTurn(grid, point -> effort);

            Dataset data = comparison.firstData();
            Report.Builder report = Report.builder("compare", "Reading " + data.name() + " under each allocator")
                    .columns(
                            Contender.KNOB.column(),
                            Figures.GBPS,
                            Ranking.RATIO,
                            Figures.FAULTS,
                            Figures.THREAD_FAULTS,
                            Figures.KERNEL_SHARE,
                            Figures.PEAK_RESIDENT,
                            Figures.HUGE_PAGE_SHARE,
                            Figures.COLD_GBPS);
            data.describe(report);
            report.input("largestBatchBytes", data.largestBatchBytes());
            comparison.describe(report, grid);
            effort.describe(report);
            List<Row> rows = results.rows();
            rows.forEach(report::row);
            String name = Contender.KNOB.key();
            Figures.draw(report, (title, figure) -> Chart.bars(title, name, figure));
            if (!rows.isEmpty() && rows.stream().allMatch(row -> row.failure().isEmpty())) {
                report.note(
                        "Every row read the same bytes: checksum " + rows.get(0).text("checksum") + ".");
            }
            if (data.isEmpty()) {
                return report.conclude("No real difference: the file holds no data to read.")
                        .build();
            }
            List<Row> allocators = rows.stream()
                    .filter(row -> Figures.isAllocator(row.text(name)))
                    .toList();
            Advice.lines(Ranking.of(allocators, Figures.GBPS)).forEach(report::conclude);
            return report.build();
        }
    }
}
