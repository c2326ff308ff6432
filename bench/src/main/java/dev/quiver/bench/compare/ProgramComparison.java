package dev.quiver.bench.compare;

import dev.quiver.bench.cli.AllocatorOptions;
import dev.quiver.bench.cli.EffortOptions;
import dev.quiver.bench.read.Reading;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Ranking;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Text;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.runner.Contender;
import dev.quiver.bench.runner.Effort;
import dev.quiver.bench.runner.Job;
import dev.quiver.bench.runner.Outcome;
import dev.quiver.bench.runner.Progress;
import dev.quiver.bench.runner.Rounds;
import dev.quiver.internal.Allocators;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs the user's program under each allocator. */
final class ProgramComparison {
    /** Only the forks count here: each is one run of the program. */
    private static final Effort FULL = new Effort(5, Duration.ZERO, 1, Duration.ZERO);

    private static final Effort QUICK = FULL.withForks(3);
    private static final List<String> QUICK_ALLOCATORS = List.of(Allocators.NETTY, Allocators.UNSAFE, Reading.ARENA);
    private static final String USED = "usedAllocator";

    private ProgramComparison() {}

    static Report run(List<String> command, AllocatorOptions allocators, EffortOptions effort)
            throws IOException, InterruptedException {
        List<Contender> contenders = effort.quick() ? allocators.chosen(QUICK_ALLOCATORS) : allocators.chosenOrAll();
        int runs = effort.choose(FULL, QUICK).forks();
        ProgramTrial trial = new ProgramTrial(command);
        // Otherwise the first allocator alone would pay for reading the program's files from disk.
        Progress.say("Running the program once untimed, then " + runs + " times under each of " + contenders.size()
                + " allocators.");
        Rounds.run(contenders.subList(0, 1), 1, contender -> "untimed", trial);
        return report(command, runs, Rounds.run(contenders, runs, Contender::name, trial));
    }

    private static Report report(List<String> command, int runs, List<Outcome<Contender>> outcomes) {
        List<Row> rows = outcomes.stream().map(ProgramComparison::row).toList();
        Reading.putRatios(rows, ProgramTrial.WALL, false);
        Report.Builder report = Report.builder("compare", "Running " + Text.shell(command) + " under each allocator")
                .input("program", Text.shell(command))
                .input(Row.FORKS, runs)
                .columns(
                        Reading.ALLOCATOR,
                        Column.lower(ProgramTrial.WALL, "Wall time", Unit.SECONDS),
                        Reading.RATIO,
                        Column.of(ProgramTrial.USER, "User CPU", Unit.SECONDS),
                        Column.of(ProgramTrial.KERNEL, "Kernel CPU", Unit.SECONDS),
                        Column.of(ProgramTrial.FAULTS, "Faults", Unit.COUNT),
                        Reading.PEAK_RESIDENT)
                .chart(Chart.bars("Wall time, with 95% intervals", Job.ALLOCATOR, ProgramTrial.WALL))
                .chart(Chart.bars("Page faults", Job.ALLOCATOR, ProgramTrial.FAULTS))
                .chart(Chart.bars("Kernel CPU", Job.ALLOCATOR, ProgramTrial.KERNEL))
                .chart(Chart.bars("Peak resident memory", Job.ALLOCATOR, ProgramTrial.PEAK_RESIDENT))
                .note(
                        "Intervals are 95%, over runs. CPU and faults include every process that the program waited for; peak resident is its largest JVM's.");
        rows.forEach(report::row);
        List<Row> telling =
                rows.stream().filter(row -> Boolean.TRUE.equals(row.get(USED))).toList();
        Map<String, List<String>> unused = new LinkedHashMap<>();
        outcomes.forEach(outcome -> outcome.fact(ProgramTrial.UNUSED)
                .ifPresent(why -> unused.computeIfAbsent(why, key -> new ArrayList<>())
                        .add(outcome.subject().name())));
        unused.forEach((why, names) -> report.conclude("The program " + why
                + ", so these rows say nothing about the allocator: " + String.join(", ", names) + "."));
        if (!rows.isEmpty() && rows.stream().allMatch(row -> row.failure().isPresent())) {
            report.conclude("The program failed under every allocator. See its output with: ./quiver run -- "
                    + Text.shell(command));
        } else if (unused.isEmpty() || !telling.isEmpty()) {
            Recommendation.lines(Ranking.of(telling, ProgramTrial.WALL, false)).forEach(report::conclude);
        }
        return report.build();
    }

    private static Row row(Outcome<Contender> outcome) {
        Row row = new Row().put(Job.ALLOCATOR, outcome.subject().name());
        if (outcome.failure().isPresent()) {
            return row.failed(outcome.failure().get());
        }
        double peakBytes = outcome.max(ProgramTrial.PEAK_RESIDENT);
        row.put(ProgramTrial.WALL, outcome.estimate(ProgramTrial.WALL));
        List.of(ProgramTrial.USER, ProgramTrial.KERNEL, ProgramTrial.FAULTS)
                .forEach(metric -> row.put(metric, outcome.mean(metric)));
        return row.put(ProgramTrial.PEAK_RESIDENT, Double.isNaN(peakBytes) ? null : Math.round(peakBytes))
                .put(USED, outcome.fact(ProgramTrial.UNUSED).isEmpty())
                .put(Row.FORKS, outcome.forks());
    }
}
