package dev.quiver.bench.study.columns;

import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.runner.Effort;
import dev.quiver.bench.runner.Estimate;
import dev.quiver.bench.runner.JmhRunner;
import dev.quiver.bench.runner.Job;
import dev.quiver.bench.runner.Outcome;
import dev.quiver.bench.runner.Sample;
import dev.quiver.bench.study.Finding;
import dev.quiver.bench.study.Study;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine.Command;

/** Climbs both published ladders on one vector of ints, and ends at the column views. */
@Command(name = "column-reads", description = "What does each step from boxed reads to column views save?")
public final class ColumnReadsStudy extends Study {
    private static final Effort FULL = new Effort(5, Duration.ofMillis(400), 2, Duration.ofMillis(100));
    private static final Effort QUICK = new Effort(1, Duration.ofMillis(300), 3, Duration.ofMillis(50));
    private static final Column NANOS = Column.lower("nanosPerValue", "ns per value", Unit.NUMBER);

    /** A quick run has time for each step without nulls, and for only these with one. */
    private static final List<Step> QUICK_WITH_NULL = List.of(Step.VECTOR_GET, Step.VIEW, Step.VIEW_RUNS);

    @Override
    protected List<Finding> run(Report.Builder report) throws IOException, InterruptedException {
        Map<Job, Step> jobs = new LinkedHashMap<>();
        for (int nulls = 0; nulls <= 1; nulls++) {
            for (Step step : Step.values()) {
                if (nulls == 0 || !effort.quick() || QUICK_WITH_NULL.contains(step)) {
                    jobs.put(step.job(nulls), step);
                }
            }
        }
        Map<Step, Row> rows = new EnumMap<>(Step.class);
        List<Outcome<Job>> outcomes = JmhRunner.run(List.copyOf(jobs.keySet()), effort.choose(FULL, QUICK));
        double rawNanos = outcomes.stream()
                .filter(outcome -> outcome.subject().equals(Step.RAW_LOOP.job(0)))
                .mapToDouble(outcome -> outcome.mean(Sample.SCORE))
                .findFirst()
                .orElse(Double.NaN);
        for (Outcome<Job> outcome : outcomes) {
            Step step = Objects.requireNonNull(jobs.get(outcome.subject()));
            boolean hasNull = outcome.subject().equals(step.job(1));
            Row row = row(step, hasNull, outcome, rawNanos);
            report.row(row);
            if (!hasNull) {
                rows.put(step, row);
            }
        }
        report.input("values", ColumnReadsBenchmark.VALUES)
                .columns(
                        Column.key("step", "Step"),
                        Column.key("nulls", "Nulls"),
                        NANOS,
                        Column.of("gbps", "Gbps", Unit.NUMBER),
                        Column.of("timesRaw", "vs raw loop", Unit.RATIO),
                        Column.of("published", "Published", Unit.TEXT))
                .chart(Chart.bars("Nanoseconds per value", "step", NANOS.key()).by("nulls"))
                .note(
                        "The Arrow notes timed whole files, deserializing included. Here the vector is in the cache, so their"
                                + " steps lie further apart. The compiler removes the box of an inlined call that never gives null.");
        return List.of(
                finding("Unsafe beats ByteBuffer", rows, Step.BYTE_BUFFER, Step.MEGAMORPHIC),
                finding("A monomorphic call beats a megamorphic one", rows, Step.MEGAMORPHIC, Step.MONOMORPHIC),
                finding("Unboxed beats boxed", rows, Step.MONOMORPHIC, Step.RAW_LOOP),
                finding("Unchecked holders beat checked get", rows, Step.VECTOR_GET, Step.HOLDER),
                finding("Unsafe beats holders", rows, Step.HOLDER, Step.UNSAFE),
                finding("A hand-written reader beats Unsafe", rows, Step.UNSAFE, Step.HAND_WRITTEN));
    }

    private static Row row(Step step, boolean hasNull, Outcome<Job> outcome, double rawNanos) {
        Row row = new Row().put("step", step.label).put("nulls", hasNull ? "one" : "none");
        if (outcome.failure().isPresent()) {
            return row.failed(outcome.failure().get());
        }
        Estimate nanos = outcome.estimate(Sample.SCORE);
        // Bits per nanosecond are gigabits per second, and a reciprocal keeps its relative error.
        return row.put(NANOS.key(), nanos)
                .put("gbps", nanos.times(Integer.SIZE / (nanos.mean() * nanos.mean())))
                .put("timesRaw", nanos.mean() / rawNanos)
                .put("published", step.published.text())
                .put(Row.FORKS, outcome.forks());
    }

    private static Finding finding(String claim, Map<Step, Row> rows, Step from, Step to) {
        double ratio = from.published.nanos() / to.published.nanos();
        String published = Unit.RATIO.show(ratio) + " (" + from.published.text() + " to " + to.published.text() + ")";
        return Finding.ofRatio(
                claim, published, ratio, NANOS, rows.getOrDefault(to, new Row()), rows.getOrDefault(from, new Row()));
    }
}
