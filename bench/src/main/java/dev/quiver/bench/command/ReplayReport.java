package dev.quiver.bench.command;

import dev.quiver.bench.job.replay.Relay;
import dev.quiver.bench.job.replay.ReplayFork;
import dev.quiver.bench.job.replay.Timeline;
import dev.quiver.bench.job.replay.TraceSummary;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Outcome;
import dev.quiver.bench.measure.Ranking;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Estimate;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.Units;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Judges and words the outcomes of a replay. */
final class ReplayReport {
    static final String ALLOCATOR = Contender.KNOB.key();

    private static final Column TIME = Column.lower(ReplayFork.NANOS, "Time", Unit.NANOS);

    /** Shown in place of the bytes, which a table would round, perhaps down. */
    private static final String LIMIT_SETTING = "smallestLimit";

    private ReplayReport() {}

    static Report of(
            Path trace, TraceSummary whole, TraceSummary played, List<Outcome<Contender>> outcomes, Rounds rounds)
            throws IOException {
        Report.Builder report = Report.builder("replay", "Replay of " + trace.getFileName())
                .input("file", trace.toString())
                .input("events", whole.events())
                .input("replayedEvents", played.events())
                .input("allocations", whole.allocations())
                .input("threads", Math.min(whole.threads(), Relay.MAX_THREADS))
                .input("recordedSeconds", whole.micros() / 1e6)
                .input("allocatedBytes", whole.allocatedBytes())
                .input("peakLiveBytes", whole.peakLiveBytes())
                .input("openAtEndBytes", whole.openAtEndBytes())
                .input("truncated", whole.cutShort())
                .columns(
                        Column.key(ALLOCATOR, "Allocator"),
                        TIME,
                        Column.lower(ReplayFork.FAULTS, "Faults", Unit.COUNT),
                        Column.lower(ReplayFork.PEAK_HELD, "Peak held", Unit.BYTES),
                        Column.of("heldPerLive", "Held / live", Unit.RATIO),
                        Column.of(LIMIT_SETTING, "Smallest limit", Unit.TEXT));
        List<Row> rows = Contender.rows(outcomes, outcome -> figures(outcome, played));
        rows.forEach(report::row);
        report.chart(Chart.bars("Time in the allocator and touching memory", ALLOCATOR, ReplayFork.NANOS))
                .chart(Chart.bars("Peak bytes held", ALLOCATOR, ReplayFork.PEAK_HELD));
        TimelineTables.add(report, Timeline.points(trace, played.events()), outcomes);
        conclude(report, rows, whole, played);
        addNotes(report, whole, outcomes);
        rounds.describe(report);
        return report.build();
    }

    private static Row figures(Outcome<Contender> outcome, TraceSummary played) {
        double limitBytes = outcome.max(ReplayFork.LIMIT);
        return new Row()
                .put(ReplayFork.NANOS, outcome.estimate(ReplayFork.NANOS))
                .put(ReplayFork.FAULTS, Math.round(outcome.mean(ReplayFork.FAULTS)))
                .put("peakLiveBytes", played.peakLiveBytes())
                .put(ReplayFork.PEAK_HELD, (long) outcome.max(ReplayFork.PEAK_HELD))
                .put("heldPerLive", outcome.max(ReplayFork.PEAK_HELD) / played.peakLiveBytes())
                .put(ReplayFork.RESIDENT_GROWTH, (long) outcome.max(ReplayFork.RESIDENT_GROWTH))
                .putRounded(ReplayFork.LIMIT, limitBytes)
                .put(LIMIT_SETTING, Double.isNaN(limitBytes) ? null : setting((long) limitBytes))
                .put(ReplayFork.CHECKSUM, outcome.fact(ReplayFork.CHECKSUM).orElse(null));
    }

    private static void conclude(Report.Builder report, List<Row> rows, TraceSummary whole, TraceSummary played) {
        // A lone run has no interval, which would tie it with everything. Ranking has its own margin for lone forks.
        List<Row> judged = rows.stream()
                .map(row -> row.number(Row.FORKS) == 1
                        ? new Row().putAll(row).put(ReplayFork.NANOS, new Estimate(row.number(ReplayFork.NANOS), 0))
                        : row)
                .toList();
        Ranking ranking = Ranking.of(judged, TIME);
        List<Row> fastest = ranking.level();
        if (rows.size() > 1 && !fastest.isEmpty()) {
            report.conclude((fastest.size() == 1 ? "Fastest: " : "Fastest, with no clear winner among them: ")
                    + fastest.stream().map(row -> row.text(ALLOCATOR)).collect(Collectors.joining(", ")) + ".");
        }
        ranking.rows().stream()
                .filter(row -> row.get(ReplayFork.LIMIT) != null)
                .findFirst()
                .ifPresent(row -> report.conclude(row.text(ALLOCATOR) + " fits these events in -Dquiver.limit="
                        + row.text(LIMIT_SETTING) + ". Leave room for runs that differ."));
        if (played.events() < whole.events()) {
            report.conclude(String.format(
                    Locale.ROOT,
                    "--quick replayed only the first %,d of %,d events. The whole trace has %s live at its peak and"
                            + " may need a higher limit: leave --quick out to find it.",
                    played.events(),
                    whole.events(),
                    Units.formatBytes(whole.peakLiveBytes())));
        }
    }

    private static void addNotes(Report.Builder report, TraceSummary whole, List<Outcome<Contender>> outcomes) {
        if (whole.cutShort()) {
            report.note(
                    "The trace was cut short, as by a crash or a full disk. It was read up to its last whole event.");
        } else if (whole.openAtEndBytes() > 0) {
            report.note("The program left " + Units.formatBytes(whole.openAtEndBytes())
                    + " open. Run it with --trace leaks to see where.");
        }
        if (whole.threads() > Relay.MAX_THREADS) {
            report.note("The trace has more than " + Relay.MAX_THREADS + " threads; the later ones shared those.");
        }
        if (outcomes.stream().anyMatch(outcome -> outcome.forks() > 0 && Double.isNaN(outcome.max(ReplayFork.LIMIT)))) {
            report.note("Arrow's own managers ignore quiver.limit and keep no figures. For them, held is the growth in"
                    + " resident size, which includes a few MiB of the JVM's own.");
        }
        long checksums = outcomes.stream()
                .flatMap(outcome -> outcome.facts(ReplayFork.CHECKSUM).stream())
                .distinct()
                .count();
        if (checksums > 1) {
            report.conclude("The checksums differ: an allocator gave back other bytes than were written to it.");
        }
    }

    private static String setting(long wholePagesBytes) {
        return wholePagesBytes % (1 << 20) == 0 ? (wholePagesBytes >> 20) + "m" : (wholePagesBytes >> 10) + "k";
    }
}
