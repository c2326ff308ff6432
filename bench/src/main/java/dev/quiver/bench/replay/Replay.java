package dev.quiver.bench.replay;

import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Outcome;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.measure.Sample;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One plan under one allocator: what its timed forks found, and what its survey did. */
record Replay(Plan plan, Outcome<Contender> timed, Sample survey) {
    static final Column PATTERN = Column.key("pattern", "Pattern");
    static final Column TIME = Column.lower(ReplayFork.NANOS, "Time", Unit.NANOS);
    static final Column FAULTS = Column.lower(ReplayFork.FAULTS, "Faults", Unit.COUNT);
    static final Column PER_LIVE = Column.of("heldPerLive", "Peak / live", Unit.RATIO);
    static final Column POOL_PEAK = Column.of(ReplayFork.POOL_PEAK, "Pool says", Unit.BYTES);

    /** Shown in place of the bytes, which a table would round, perhaps down. */
    static final Column LIMIT = Column.of("smallestLimit", "Smallest limit", Unit.TEXT);

    /** A JVM beside its heap. */
    private static final long JVM_BYTES = 96 << 20;

    /** The timed forks of one plan after another, and then all the surveys. After Ctrl-C, those that ran. */
    static List<Replay> measure(
            List<Plan> plans, List<Contender> contenders, int forks, ReplayFork.Survey survey, Rounds rounds)
            throws IOException, InterruptedException {
        rounds.expect(plans.size() * contenders.size() * forks);
        List<Replay> replays = new ArrayList<>();
        for (Plan plan : plans) {
            rounds.run(
                            contenders,
                            forks,
                            contender -> (contender.name() + " " + plan.pattern()).strip(),
                            contender -> ReplayFork.time(plan, contender))
                    .forEach(timed -> replays.add(new Replay(plan, timed, new Sample())));
        }
        List<Replay> sound = replays.stream()
                .filter(replay -> replay.timed.failure().isEmpty())
                .toList();
        for (Outcome<Replay> outcome : rounds.sideBySide(
                sound,
                replay -> replay.plan.heapBytes()
                        + JVM_BYTES
                        + (double) Math.max(replay.plan.peakLiveBytes(), replay.peakBytes()),
                "where the memory goes, and what stays once idle",
                replay -> ReplayFork.start(replay.plan, replay.timed.subject(), survey))) {
            Replay replay = outcome.subject();
            replays.set(
                    replays.indexOf(replay),
                    new Replay(replay.plan, replay.timed, outcome.samples().get(0)));
        }
        return replays;
    }

    /** The fields that tell it from the others. */
    Row keys() {
        return (plan.pattern().isEmpty() ? new Row() : new Row().put(PATTERN.key(), plan.pattern()))
                .put(Contender.KNOB.key(), timed.subject().name());
    }

    String label() {
        return (plan.pattern().isEmpty() ? "" : plan.pattern() + ": ")
                + timed.subject().name();
    }

    /** 0 where the system does not tell. */
    long peakBytes() {
        return (long) timed.max(Figures.PEAK_RESIDENT.key());
    }

    Row row() {
        return keys().putAll(timed.row(outcome -> figures()));
    }

    private Row figures() {
        double limitBytes = surveyed(ReplayFork.LIMIT);
        double poolBytes = timed.max(POOL_PEAK.key());
        double residentBytes = timed.max(Figures.PEAK_RESIDENT.key());
        return new Row()
                .put(TIME.key(), timed.estimate(TIME.key()))
                .putAll(timed.plain(FAULTS.key()))
                .putRounded(FAULTS.key(), timed.mean(FAULTS.key()))
                .putAll(timed.peak(Figures.PEAK_RESIDENT.key()))
                .putRounded(Figures.RESTING.key(), surveyed(Figures.RESTING.key()))
                .putRounded(ReplayFork.PEAK_LIVE, timed.max(ReplayFork.PEAK_LIVE))
                .put(PER_LIVE.key(), residentBytes / timed.max(ReplayFork.PEAK_LIVE))
                .putRounded(POOL_PEAK.key(), poolBytes)
                .putRounded("peakHeldBytes", Double.isNaN(poolBytes) ? residentBytes : poolBytes)
                .putRounded(ReplayFork.LIMIT, limitBytes)
                .put(LIMIT.key(), Double.isNaN(limitBytes) ? null : LimitSearch.setting((long) limitBytes));
    }

    private double surveyed(String metric) {
        return Arrays.stream(survey.values(metric)).findFirst().orElse(Double.NaN);
    }
}
