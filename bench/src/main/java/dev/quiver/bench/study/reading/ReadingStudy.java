package dev.quiver.bench.study.reading;

import dev.quiver.bench.compare.Comparison;
import dev.quiver.bench.compare.Plan;
import dev.quiver.bench.compare.Workloads;
import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.JmhTrial;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Point;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Results;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.study.common.Study;
import dev.quiver.internal.settings.Allocators;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A study of the job {@code read}. The user's workload flags take lists, and are laid over the study's own values. */
abstract class ReadingStudy extends Study {
    static final Column BATCH = Column.of("batchBytes", "Batch", Unit.BYTES);

    ReadingStudy(String name, String question, String footer, Knob<?>... more) {
        super(
                name,
                question,
                footer,
                Stream.concat(Workload.KNOBS.stream(), Stream.of(more)).toList(),
                ARROW_NOTES);
    }

    /** One of the study's workloads, under those allocators unless the user names others. */
    static Grid under(Request request, Point own, List<String> allocators) throws IOException, InterruptedException {
        return Workloads.all(request, /* hasFile= */ false)
                .flatMap(flags -> Stream.of(
                        (new Workload(flags).setsBatches() ? own.without(Workload.ROWS_PER_BATCH, Workload.ROWS) : own)
                                .with(flags)))
                .by(Contender.KNOB, request.allocators(allocators, List.of(Figures.CEILING, Figures.MAP)));
    }

    /** Runs it all interleaved. What varies becomes a key column, and what does not is part of the input. */
    static Results measure(
            Grid grid, Rounds rounds, Report.Builder report, Effort effort, UnaryOperator<JmhTrial> adjust)
            throws IOException, InterruptedException {
        try (Comparison comparison = new Comparison(Optional.empty(), rounds)) {
            Plan plan = Plan.together(grid, effort, adjust);
            Results results = comparison.run(plan);
            comparison.describe(report, plan);
            results.points()
                    .forEach(point -> report.row(point.row(grid.varied())
                            .put(BATCH.key(), new Workload(point).shape().batchBytes())
                            .put(Grid.CASE, grid.name(point))
                            .putAll(results.at(point))));
            report.columns(grid.varied().stream().map(Knob::column).toList()).columns(Contender.KNOB.column());
            return results;
        }
    }

    /** The points that stock Netty measured. The published figures are its own, so findings rest on these. */
    static Stream<Point> ofNetty(Results results) {
        return results.points()
                .filter(point -> point.is(Contender.KNOB, Allocators.NETTY)
                        && results.at(point).failure().isEmpty());
    }
}
