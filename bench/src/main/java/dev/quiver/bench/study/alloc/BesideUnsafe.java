package dev.quiver.bench.study.alloc;

import static java.util.Objects.requireNonNull;

import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Outcome;
import dev.quiver.bench.measure.Point;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.replay.Plan;
import dev.quiver.bench.replay.ReplayFork;
import dev.quiver.bench.replay.pattern.Patterns;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Ratio;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Table;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.study.common.Study;
import dev.quiver.bench.study.stall.Stall;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.settings.Allocators;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The allocation study's tables of what a switch could make worse, each beside Arrow's Unsafe in the same run. */
final class BesideUnsafe {
    static final Knob<String> PATTERN =
            Patterns.knob("--patterns").help("For memory: patterns of replay (default: those that fill vectors).");

    static final List<String> USUAL_PATTERNS = List.of(
            "oversized", "one-column", "wide-columns", "narrow-columns", "many-columns", "repeated", "many-repeated");

    static final Knob<Stall> STALL = Knob.choice("--stalls", Stall.class)
            .help("small-allocation, amid-trims, thread-start or virtual-threads, which needs JDK 21 (default: all).");

    private static final Effort FULL = Effort.of(3, 500, 1, 2500);
    private static final Effort QUICK = Effort.of(1, 200, 1, 800);

    private static final Column RATIO = Column.lower("vsUnsafe", "vs Unsafe", Unit.RATIO);

    private final Rounds rounds;
    private final Report.Builder report;
    private final List<String> allocators;
    private final Effort effort;

    BesideUnsafe(Request request, Rounds rounds, Report.Builder report, List<String> allocators) {
        this.rounds = rounds;
        this.report = report;
        this.allocators = Stream.concat(Stream.of(Allocators.UNSAFE), allocators.stream())
                .distinct()
                .toList();
        effort = request.effort(FULL, QUICK);
    }

    void memory(List<String> patterns) throws IOException, InterruptedException {
        Map<String, Plan> plans = new HashMap<>();
        for (String name : patterns) {
            plans.put(name, Plan.ofPattern(name, Plan.Manner.PLAIN).requireRoom());
        }
        table(
                "memory",
                "Growth in resident size under patterns of replay",
                Grid.UNIT.by(PATTERN, patterns),
                point -> point.get(PATTERN),
                point -> ReplayFork.time(requireNonNull(plans.get(point.get(PATTERN))), contender(point)),
                Figures.PEAK_RESIDENT,
                Column.lower(ReplayFork.NANOS, "Time", Unit.NANOS));
    }

    void stalls(List<Stall> stalls) throws IOException, InterruptedException {
        Study.checkRoom(Stall.MOST_BYTES, ProcFiles.availableBytes(), "memory", "--parts to cost");
        if (!stalls.stream().allMatch(Stall::runsHere)) {
            report.note("Virtual threads need JDK 21 or later, and were not measured.");
        }
        table(
                "stalls",
                "How long other threads wait",
                Grid.UNIT.by(STALL, stalls.stream().filter(Stall::runsHere).toList()),
                point -> point.get(STALL).description,
                point -> point.get(STALL).run(contender(point), effort),
                Column.lower(Stall.NANOS, "Wait", Unit.NANOS));
    }

    private void table(
            String name,
            String title,
            Grid cases,
            Function<Point, String> description,
            Rounds.Trial<Point> trial,
            Column compared,
            Column... details)
            throws IOException, InterruptedException {
        Grid grid = cases.by(Contender.KNOB, allocators);
        List<Column> figures =
                Stream.concat(Stream.of(compared), Stream.of(details)).toList();
        Map<Point, Outcome<Point>> outcomes = grid.run(rounds, effort, trial);
        List<Row> rows = new ArrayList<>();
        outcomes.forEach((point, outcome) -> {
            Outcome<Point> unsafe = requireNonNull(outcomes.get(point.with(Contender.KNOB, Allocators.UNSAFE)));
            rows.add(point.row(grid.knobs())
                    .put(Grid.CASE, description.apply(point))
                    .putAll(outcome.row(measured -> row(measured, figures)
                            .put(
                                    RATIO.key(),
                                    Ratio.paired(row(measured, figures), row(unsafe, figures), compared.key())
                                            .estimate()))));
        });
        List<Column> columns =
                new ArrayList<>(List.of(Column.key(Grid.CASE, "Case"), Contender.KNOB.column(), compared, RATIO));
        columns.addAll(List.of(details));
        report.table(new Table(name, title, columns, rows, true))
                .chart(Chart.bars(title + ", against Unsafe", Grid.CASE, RATIO.key())
                        .by(Contender.KNOB.key())
                        .from(name));
    }

    private static Row row(Outcome<Point> outcome, List<Column> figures) {
        Row row = new Row();
        figures.forEach(figure -> row.put(figure.key(), outcome.estimate(figure.key())));
        return row;
    }

    private static Contender contender(Point point) {
        return Contender.of(point.get(Contender.KNOB));
    }
}
