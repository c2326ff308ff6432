package dev.quiver.bench.command;

import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.job.program.ProgramTrial;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Outcome;
import dev.quiver.bench.measure.Progress;
import dev.quiver.bench.measure.Ranking;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Text;
import dev.quiver.internal.Allocators;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs the user's program under each allocator. */
final class ProgramComparison {
    /** Only the forks count here: each is one run of the program. */
    private static final Effort FULL = Effort.of(5, 0, 1, 0);

    private static final Effort QUICK = FULL.withForks(3);
    private static final List<String> QUICK_ALLOCATORS = List.of(Allocators.NETTY, Allocators.UNSAFE, Contender.ARENA);
    private static final String NAME = Contender.KNOB.key();

    private ProgramComparison() {}

    static Report run(List<String> launcher, List<String> command, Request request)
            throws IOException, InterruptedException {
        List<Contender> contenders = request.contenders(request.choose(Contender.names(), QUICK_ALLOCATORS));
        int runs = request.effort(FULL, QUICK).forks();
        ProgramTrial trial = new ProgramTrial(
                Stream.concat(launcher.stream(), command.stream()).toList());
        Progress.say("Running the program once untimed, then " + runs + " times under each of " + contenders.size()
                + " allocators.");
        try (Rounds rounds = new Rounds(1 + runs * contenders.size())) {
            // Otherwise the first allocator alone would pay for reading the program's files from disk.
            rounds.run(contenders.subList(0, 1), 1, contender -> "untimed", trial);
            return report(command, runs, rounds.run(contenders, runs, Contender::name, trial), rounds);
        }
    }

    private static Report report(List<String> command, int runs, List<Outcome<Contender>> outcomes, Rounds rounds) {
        List<Row> rows = Contender.rows(outcomes, ProgramTrial::figures);
        Ranking.of(rows, ProgramTrial.WALL).putRatios();
        String line = Text.shell(command);
        Report.Builder report = Report.builder("compare", "Running " + line + " under each allocator")
                .input("program", line)
                .input(Row.FORKS, runs)
                .columns(Contender.KNOB.column(), ProgramTrial.WALL, Ranking.RATIO)
                .columns(ProgramTrial.USER, ProgramTrial.KERNEL, ProgramTrial.FAULTS, Figures.PEAK_RESIDENT)
                .chart(Chart.bars("Wall time, with 95% intervals", NAME, ProgramTrial.WALL.key()))
                .chart(Chart.bars("Page faults", NAME, ProgramTrial.FAULTS.key()))
                .chart(Chart.bars("Kernel CPU", NAME, ProgramTrial.KERNEL.key()))
                .chart(Chart.bars("Peak resident memory", NAME, Figures.PEAK_RESIDENT.key()))
                .note(
                        "Intervals are 95%, over runs. CPU and faults include every process that the program waited for; peak resident is its largest JVM's.");
        rows.forEach(report::row);
        rounds.describe(report);
        List<Row> telling = rows.stream()
                .filter(row -> Boolean.TRUE.equals(row.get(ProgramTrial.USED)))
                .toList();
        Map<String, List<String>> unused = new LinkedHashMap<>();
        outcomes.forEach(outcome -> outcome.fact(ProgramTrial.UNUSED)
                .ifPresent(why -> unused.computeIfAbsent(why, key -> new ArrayList<>())
                        .add(outcome.subject().name())));
        unused.forEach((why, names) -> report.conclude("The program " + why
                + ", so these rows say nothing about the allocator: " + String.join(", ", names) + "."));
        if (!rows.isEmpty() && rows.stream().allMatch(row -> row.failure().isPresent())) {
            report.conclude("The program failed under every allocator. See its output with: ./quiver run -- " + line);
        } else if (unused.isEmpty() || !telling.isEmpty()) {
            Advice.lines(Ranking.of(telling, ProgramTrial.WALL)).forEach(report::conclude);
        }
        return report.build();
    }
}
