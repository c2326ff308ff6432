package dev.quiver.bench.replay;

import dev.quiver.bench.advice.Advice;
import dev.quiver.bench.advice.SwitchLine;
import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.measure.Load;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.settings.Allocators;
import dev.quiver.internal.text.Units;
import dev.quiver.spi.PoolProvider;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** Lays out and judges the rows of a replay. */
final class ReplayReport {
    private static final String NAME = Contender.KNOB.key();
    private static final double ROOM_FACTOR = 1.5;

    /** Whole huge pages, and enough of them that a small trace's limit is no trap. */
    private static final long LIMIT_STEP_BYTES = 32 << 20;

    private static final long OTHER_DIRECT_MIB = 256;

    private final List<Plan> plans;
    private final Plan first;
    private final TraceSummary whole;
    private final List<Replay> replays;
    private final boolean recorded;
    private final Report.Builder report;

    /** The summary is of the first plan's whole trace. */
    ReplayReport(List<Plan> plans, TraceSummary whole, List<Replay> replays) {
        this.plans = plans;
        this.whole = whole;
        this.replays = replays;
        first = plans.get(0);
        recorded = first.pattern().isEmpty();
        report = Report.builder(
                "replay",
                "Replay of "
                        + (recorded
                                ? first.trace().getName()
                                : plans.size() == 1 ? "the pattern " + first.pattern() : plans.size() + " patterns"));
    }

    Report.Builder build(ReplayFork.Survey survey, Load load) throws IOException {
        describeInput();
        List<Row> rows = replays.stream().map(Replay::row).toList();
        rows.forEach(report::row);
        List<Column> keys =
                recorded ? List.of(Contender.KNOB.column()) : List.of(Replay.PATTERN, Contender.KNOB.column());
        report.columns(keys)
                .columns(
                        Replay.TIME,
                        Replay.FAULTS,
                        Figures.PEAK_RESIDENT,
                        Replay.PER_LIVE,
                        Figures.RESTING,
                        Replay.POOL_PEAK,
                        Replay.LIMIT)
                .chart(bars("Time in the allocator and touching memory", Replay.TIME))
                .chart(bars("Growth in resident size, at the peak", Figures.PEAK_RESIDENT))
                .chart(bars("Growth in resident size, once idle", Figures.RESTING))
                .note(
                        "Memory is the growth in the process's resident size, which includes a few MiB of the JVM's own. Once idle is "
                                + Unit.SECONDS.show(survey.rest().toMillis() / 1e3)
                                + " after the last event, with the buffers that are then open. Pool says is the pool's own peak, and is not judged.");
        if (plans.size() == 1) {
            MemoryTables.timeline(report, first, replays);
        }
        MemoryTables.parts(report, keys, replays);
        MemoryTables.heap(report, replays, survey.heapBlocks());
        if (recorded) {
            describeTrace();
        }
        Forks.describe(report);
        Advice.withheld(load).ifPresent(report::conclude);
        for (Plan plan : plans) {
            conclude(
                    plan,
                    load,
                    rows.stream()
                            .filter(row -> row.text(Replay.PATTERN.key()).equals(plan.pattern()))
                            .toList());
        }
        return report;
    }

    private Chart bars(String title, Column figure) {
        return plans.size() == 1
                ? Chart.bars(title, NAME, figure.key())
                : Chart.bars(title, Replay.PATTERN.key(), figure.key()).by(NAME);
    }

    private void describeInput() {
        report.input(
                        recorded ? "file" : Replay.PATTERN.key(),
                        recorded
                                ? first.trace().toString()
                                : plans.stream().map(Plan::pattern).collect(Collectors.joining(",")))
                .input("copies", first.manner().copies())
                .input("concurrent", first.manner().concurrent());
        if (plans.size() == 1) {
            report.input("events", whole.events())
                    .input("replayedEvents", first.played().events())
                    .input("allocations", whole.allocations())
                    .input("threads", Math.min(whole.threads(), Schedule.MOST_THREADS))
                    .input("allocatedBytes", whole.allocatedBytes())
                    .input("peakLiveBytes", whole.peakLiveBytes())
                    .input("peakWrittenBytes", whole.peakWrittenBytes())
                    .input("openAtEndBytes", whole.openAtEndBytes());
        }
    }

    private void describeTrace() {
        report.input("traceVersion", whole.version())
                .input("recordedSeconds", whole.micros() / 1e6)
                .input("leftOutBytes", whole.foreignPeakBytes())
                .input("truncated", whole.cutShort());
        if (whole.cutShort()) {
            report.note(
                    "The trace was cut short, as by a crash or a full disk. It was read up to its last whole event.");
        } else if (whole.openAtEndBytes() > 0) {
            report.note("The program left " + Units.formatBytes(whole.openAtEndBytes())
                    + " open. Run it with --trace leaks to see where.");
        }
        if (whole.version() < 3) {
            report.note(
                    "This trace is of version " + whole.version()
                            + ", which lacks the size asked for and how much of each buffer was written"
                            + (whole.version() == 1 ? ", and any imported or mapped memory" : "")
                            + ". So every page is written, which may be far more than the program took, and rounding=exact changes nothing. Record it again for those.");
        }
        if (whole.version() > 1) {
            report.note(
                    whole.foreignPeakBytes() > 0
                            ? "Left out: " + Units.formatBytes(whole.foreignPeakBytes())
                                    + " of imported or mapped memory at its peak, beside "
                                    + Units.formatBytes(whole.peakLiveBytes())
                                    + " allocated. No allocator serves or limits that."
                            : "The trace tells of no imported or mapped memory. One made without the agent does not see imports.");
        }
        if (whole.threads() > Schedule.MOST_THREADS) {
            report.note("The trace has more than " + Schedule.MOST_THREADS + " threads; the later ones shared those.");
        }
    }

    /** A busy machine changes no size, so memory is judged there too. */
    private void conclude(Plan plan, Load load, List<Row> rows) {
        String prefix = plans.size() == 1 ? "" : plan.pattern() + ": ";
        Advice advice = new Advice(rows, Replay.TIME, Figures.PEAK_RESIDENT);
        if (advice.isEmpty()) {
            return;
        }
        if (!load.isBusy() && rows.size() > 1) {
            advice.lines().stream()
                    .limit(plans.size() == 1 ? Long.MAX_VALUE : 1)
                    .forEach(line -> report.conclude(prefix + line));
        }
        advice.leastMemory().ifPresent(line -> report.conclude(prefix + line));
        if (!recorded) {
            return;
        }
        Row choice = advice.choice();
        boolean switches = !load.isBusy() && !Advice.name(choice).equals(Allocators.NETTY);
        Optional<Row> limited = rows.stream()
                .filter(row -> row.get(ReplayFork.LIMIT) != null)
                .min(Comparator.comparing((Row row) -> !(switches && row == choice))
                        .thenComparing(row -> Contender.of(Advice.name(row)).has(PoolProvider.Trait.REFERENCE))
                        .thenComparingDouble(row -> row.number(ReplayFork.LIMIT)));
        limited.ifPresent(this::describeLimit);
        if (switches) {
            paste(choice);
        }
    }

    private void describeLimit(Row row) {
        report.conclude(
                Advice.name(row) + " fits these events in " + row.text(Replay.LIMIT.key()) + "; " + roomyMib(row)
                        + "m leaves room for runs that differ. The limit covers only what Arrow allocates: memory that the program imports or maps comes on top.");
        if (first.played().events() < whole.events()) {
            report.conclude(String.format(
                    Locale.ROOT,
                    "--quick replayed only the first %,d of %,d events. The whole trace has %s live at its peak and may need a higher limit: leave --quick out to find it.",
                    first.played().events(),
                    whole.events(),
                    Units.formatBytes(whole.peakLiveBytes())));
        }
    }

    private void paste(Row row) {
        Contender contender = Contender.of(Advice.name(row)).coldFor(first.peakLiveBytes());
        boolean limited = row.get(ReplayFork.LIMIT) != null;
        // The JVM caps direct memory too, by default at the heap's size, and the program has buffers of its own there.
        long directMib =
                2 * Math.max(roomyMib(row), (long) row.number(Replay.POOL_PEAK.key()) >> 20) + OTHER_DIRECT_MIB;
        SwitchLine.lines(
                        limited && !contender.sets("limit") ? contender.with("limit", roomyMib(row) + "m") : contender,
                        contender.has(PoolProvider.Trait.DIRECT_BUFFERS)
                                ? List.of("-XX:MaxDirectMemorySize=" + directMib + "m")
                                : List.of(),
                        List.of())
                .forEach(report::conclude);
    }

    /** The smallest limit fits one order of events, and a program's threads keep to none. So the advice has room. */
    private long roomyMib(Row row) {
        double neededBytes = row.number(ReplayFork.LIMIT)
                * whole.peakLiveBytes()
                / first.played().peakLiveBytes();
        return Units.roundUp((long) (neededBytes * ROOM_FACTOR), LIMIT_STEP_BYTES) >> 20;
    }
}
