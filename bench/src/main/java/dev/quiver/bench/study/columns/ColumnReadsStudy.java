package dev.quiver.bench.study.columns;

import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Outcome;
import dev.quiver.bench.measure.Point;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Results;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.measure.Sample;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Estimate;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.study.common.Finding;
import dev.quiver.bench.study.common.Study;
import dev.quiver.internal.settings.Allocators;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;

/** Climbs both published ladders on one vector of ints, and ends at the column views. */
public final class ColumnReadsStudy extends Study {
    private static final Effort FULL = Effort.of(5, 400, 2, 100);
    private static final Effort QUICK = Effort.of(1, 300, 3, 50);

    private static final Knob<Step> STEP = Knob.choice("--step", Step.class);
    private static final Knob<Integer> NULLS = Knob.count("--nulls", 0, 1);
    private static final Column NANOS = Column.lower("nanosPerValue", "ns per value", Unit.NUMBER);

    /** A quick run has time for each step without nulls, and for only these with one. */
    private static final List<Step> QUICK_WITH_NULL = List.of(Step.VECTOR_GET, Step.VIEW, Step.VIEW_RUNS);

    public ColumnReadsStudy() {
        super(
                "column-reads",
                "What does each step from boxed reads to column views save?",
                "The vector is Unsafe's unless you give --allocators. Findings rest on the first of them.",
                List.of(),
                ARROW_NOTES,
                "https://github.com/velvia/filo");
    }

    @Override
    protected void run(Request request, Rounds rounds, Report.Builder report) throws IOException, InterruptedException {
        List<String> allocators = request.allocators(List.of(Allocators.UNSAFE), List.of());
        Results results = Grid.UNIT
                .by(Contender.KNOB, allocators)
                .by(NULLS, List.of(0, 1))
                .by(STEP, List.of(Step.values()))
                .without(point -> request.quick() && point.is(NULLS, 1) && !QUICK_WITH_NULL.contains(point.get(STEP)))
                .measure(
                        rounds,
                        report,
                        request.effort(FULL, QUICK),
                        point -> point.get(STEP).trial(point),
                        ColumnReadsStudy::figures);
        results.points().forEach(point -> {
            Row row = results.at(point);
            Row raw = results.at(point.with(NULLS, 0).with(STEP, Step.RAW_LOOP));
            row.put(STEP.key(), point.get(STEP).label)
                    .put(NULLS.key(), point.is(NULLS, 1) ? "one" : "none")
                    .put("timesRaw", row.number(NANOS.key()) / raw.number(NANOS.key()))
                    .put(
                            "series",
                            (allocators.size() > 1 ? point.get(Contender.KNOB) + ", " : "") + row.text(NULLS.key()));
        });
        report.input("values", ColumnReadsBenchmark.VALUES)
                .columns(allocators.size() > 1 ? List.of(Contender.KNOB.column()) : List.of())
                .columns(
                        STEP.column(),
                        Column.key(NULLS.key(), "Nulls"),
                        NANOS,
                        Column.of("gbps", "Gbps", Unit.NUMBER),
                        Column.of("timesRaw", "vs raw loop", Unit.RATIO),
                        Column.of("published", "Published", Unit.TEXT))
                .chart(Chart.bars("Nanoseconds per value", STEP.key(), NANOS.key())
                        .by("series"))
                .note(
                        "The Arrow notes timed whole files, deserializing included. Here the vector is in the cache, so their"
                                + " steps lie further apart. The compiler removes the box of an inlined call that never gives null.");
        Point plain = Point.EMPTY.with(Contender.KNOB, allocators.get(0)).with(NULLS, 0);
        Function<Step, Row> rows = step -> results.at(plain.with(STEP, step));
        Finding.conclude(
                report,
                rounds.load(),
                List.of(
                        finding("Unsafe beats ByteBuffer", rows, Step.BYTE_BUFFER, Step.MEGAMORPHIC),
                        finding("A monomorphic call beats a megamorphic one", rows, Step.MEGAMORPHIC, Step.MONOMORPHIC),
                        finding("Unboxed beats boxed", rows, Step.MONOMORPHIC, Step.RAW_LOOP),
                        finding("Unchecked holders beat checked get", rows, Step.VECTOR_GET, Step.HOLDER),
                        finding("Unsafe beats holders", rows, Step.HOLDER, Step.UNSAFE),
                        finding("A hand-written reader beats Unsafe", rows, Step.UNSAFE, Step.HAND_WRITTEN)));
    }

    private static Row figures(Outcome<Point> outcome) {
        Estimate nanos = outcome.estimate(Sample.SCORE);
        // Bits per nanosecond are gigabits per second.
        return new Row()
                .put(NANOS.key(), nanos)
                .put("gbps", nanos.dividing(Integer.SIZE))
                .put("published", outcome.subject().get(STEP).published.text());
    }

    private static Finding finding(String claim, Function<Step, Row> rows, Step from, Step to) {
        double ratio = from.published.nanos() / to.published.nanos();
        String published = Unit.RATIO.show(ratio) + " (" + from.published.text() + " to " + to.published.text() + ")";
        return Finding.ofRatio(claim, published, ratio, NANOS, rows.apply(to), rows.apply(from));
    }
}
