package dev.quiver.bench.program;

import dev.quiver.bench.advice.Advice;
import dev.quiver.bench.advice.SwitchLine;
import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.measure.Load;
import dev.quiver.bench.measure.Outcome;
import dev.quiver.bench.measure.Progress;
import dev.quiver.bench.measure.Ranking;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Secrets;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.settings.Allocators;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs the user's program under each allocator. */
public final class ProgramComparison {
    /** Only the forks count here: each is one run of the program. */
    private static final Effort FULL = Effort.of(5, 0, 1, 0);

    private static final Effort QUICK = FULL.withForks(3);
    private static final List<String> QUICK_ALLOCATORS = List.of(Allocators.NETTY, Allocators.UNSAFE, Contender.ARENA);
    private static final String NAME = Contender.KNOB.key();

    /** The JVM's flags whose value is a word of its own. */
    private static final Set<String> TAKES_A_PATH = Set.of(
            "-cp",
            "-classpath",
            "--class-path",
            "-p",
            "--module-path",
            "--add-opens",
            "--add-exports",
            "--add-modules");

    private ProgramComparison() {}

    public static Report.Builder run(List<String> launcher, List<String> command, Request request, Rounds rounds)
            throws IOException, InterruptedException {
        List<Contender> contenders = request.contenders(
                Contender.withFast(request.choose(Contender.names(), Contender.withTuned(QUICK_ALLOCATORS))));
        int runs = request.effort(FULL, QUICK).forks();
        ProgramTrial trial = new ProgramTrial(
                Stream.concat(launcher.stream(), command.stream()).toList());
        Progress.say("Running the program once untimed, then " + runs + " times under each of " + contenders.size()
                + " allocators.");
        rounds.expect(1 + runs * contenders.size());
        // Otherwise the first allocator alone would pay for reading the program's files from disk.
        List<Outcome<Contender>> untimed = rounds.run(contenders.subList(0, 1), 1, contender -> "untimed", trial);
        return report(
                command, launcher, runs, untimed, rounds.run(contenders, runs, Contender::name, trial), rounds.load());
    }

    private static Report.Builder report(
            List<String> command,
            List<String> launcher,
            int runs,
            List<Outcome<Contender>> untimed,
            List<Outcome<Contender>> outcomes,
            Load load) {
        List<Row> rows = outcomes.stream()
                .map(outcome ->
                        new Row().put(NAME, outcome.subject().name()).putAll(outcome.row(ProgramTrial::figures)))
                .toList();
        Ranking.of(rows, ProgramTrial.WALL).putRatios();
        Secrets secrets = new Secrets(command);
        String line = secrets.command();
        Report.Builder report = Report.builder("compare", "Running " + title(secrets.words()) + " under each allocator")
                .input("program", line)
                .input(Row.FORKS, runs)
                .columns(Contender.KNOB.column(), ProgramTrial.WALL, Ranking.RATIO)
                .columns(ProgramTrial.USER, ProgramTrial.KERNEL, ProgramTrial.FAULTS, Figures.PEAK_RESIDENT)
                .chart(Chart.bars("Wall time, with 95% intervals", NAME, ProgramTrial.WALL.key()))
                .chart(Chart.bars("Page faults", NAME, ProgramTrial.FAULTS.key()))
                .chart(Chart.bars("Kernel CPU", NAME, ProgramTrial.KERNEL.key()))
                .chart(Chart.bars("Peak resident memory", NAME, Figures.PEAK_RESIDENT.key()))
                .note(
                        "Intervals are 95%, over runs. CPU and faults include its JVMs and every process that it waited for; peak resident is its largest JVM's.");
        rows.forEach(report::row);
        if (!Forks.strayVariables().isEmpty()) {
            report.note("The program got your " + String.join(", ", Forks.strayVariables())
                    + " in every row, which may tune or switch its allocator.");
        }
        compareOutputs(report, untimed, outcomes);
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
            advise(
                    report,
                    new Advice(telling, ProgramTrial.WALL, Figures.PEAK_RESIDENT),
                    load,
                    secrets.any()
                            ? List.of()
                            : Stream.concat(launcher.stream(), command.stream()).toList());
        }
        for (String key : List.of(ProgramTrial.ARROW, ProgramTrial.JDK)) {
            String versions = outcomes.stream()
                    .flatMap(outcome -> outcome.facts(key).stream())
                    .distinct()
                    .collect(Collectors.joining(" and "));
            report.environment(key, versions);
        }
        return report.environment("netty", "");
    }

    /** Only an output that is the same in every run of the first allocator can show a difference. */
    private static void compareOutputs(
            Report.Builder report, List<Outcome<Contender>> untimed, List<Outcome<Contender>> outcomes) {
        List<String> due = Stream.concat(untimed.stream(), outcomes.stream().limit(1))
                .flatMap(outcome -> outcome.facts(ProgramTrial.OUTPUT).stream())
                .distinct()
                .toList();
        List<String> others = outcomes.stream()
                .filter(outcome -> !due.containsAll(outcome.facts(ProgramTrial.OUTPUT)))
                .map(outcome -> outcome.subject().name())
                .toList();
        if (due.size() > 1) {
            report.note("The program's output differs from run to run, so it was not compared between allocators.");
        } else if (!due.isEmpty() && !others.isEmpty()) {
            report.conclude(
                    "The program's output differs by allocator: under " + String.join(", ", others)
                            + " it is not what it is under "
                            + outcomes.get(0).subject().name()
                            + ". It may read memory that it never wrote or has freed; look with --allocator Guard before you switch.");
        }
    }

    private static void advise(Report.Builder report, Advice advice, Load load, List<String> command) {
        Optional<String> withheld = Advice.withheld(load);
        if (withheld.isPresent()) {
            report.conclude(withheld.get());
            return;
        }
        advice.explained()
                .filter(row -> row.get(ProgramTrial.KERNEL.key()) != null)
                .forEach(row -> {
                    double kernel = row.number(ProgramTrial.KERNEL.key());
                    report.conclude("Time under " + Advice.title(row) + ": the kernel has "
                            + Unit.SHARE.show(kernel / (kernel + row.number(ProgramTrial.USER.key())))
                            + " of the CPU time, with " + ProgramTrial.FAULTS.show(row) + " page faults.");
                });
        advice.lines().forEach(report::conclude);
        advice.change()
                .ifPresent(row -> SwitchLine.lines(Contender.of(Advice.name(row)), List.of(), command)
                        .forEach(report::conclude));
    }

    /** A few words: the program, and the jar, module or class that a JVM is to run. */
    static String title(List<String> command) {
        String program = command.get(0).substring(command.get(0).lastIndexOf('/') + 1);
        String what = "";
        for (int i = 1; i < command.size() && what.isEmpty() && program.equals("java"); i++) {
            what = command.get(i).startsWith("-")
                            || command.get(i).startsWith("@")
                            || TAKES_A_PATH.contains(command.get(i - 1))
                    ? ""
                    : command.get(i);
        }
        return (program + " " + what.substring(what.lastIndexOf('/') + 1)).strip();
    }
}
