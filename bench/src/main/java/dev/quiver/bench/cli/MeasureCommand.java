package dev.quiver.bench.cli;

import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.report.Report;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A command that measures, with a flag for each of its knobs. */
public abstract class MeasureCommand implements Callable<Integer> {
    @Spec
    protected CommandSpec spec;

    @Option(names = "--quick", description = "Finish soon, with fewer runs.")
    private boolean quick;

    @Option(
            names = {"--class-path", "-cp"},
            paramLabel = "PATH",
            description = "Jars and folders with your own allocators.")
    private List<String> classPaths = new ArrayList<>();

    @Mixin
    protected OutputOptions output;

    /** Gives a command the flag for allocators, and one for each of these knobs. */
    @SafeVarargs
    public static CommandSpec add(CommandSpec command, List<Knob<?>>... groups) {
        List<Knob<?>> knobs = new ArrayList<>(List.of(Contender.KNOB, Request.VARY));
        for (List<Knob<?>> group : groups) {
            knobs.addAll(group);
        }
        knobs.forEach(knob -> command.addOption(OptionSpec.builder(knob.flag())
                .paramLabel(knob.paramLabel())
                .description(knob.help())
                .type(String[].class)
                .userObject(knob)
                .build()));
        return command;
    }

    /** Measures, and adds the conditions under which that ran to the report. */
    @Override
    public final Integer call() throws IOException, InterruptedException {
        new ClassPath(classPaths).loadAllocators();
        Map<Knob<?>, List<String>> typed = new LinkedHashMap<>();
        for (OptionSpec option : spec.options()) {
            if (option.userObject() instanceof Knob<?> knob && option.<Object>getValue() instanceof String[] texts) {
                typed.put(knob, List.of(texts));
            }
        }
        Rounds rounds = new Rounds();
        Report.Builder report = measure(new Request(typed, quick), rounds);
        rounds.describe(report);
        return finish(report.build());
    }

    protected abstract Report.Builder measure(Request request, Rounds rounds) throws IOException, InterruptedException;

    /** Prints the report, and returns the exit code. */
    protected int finish(Report report) throws IOException {
        output.emit(report);
        return Figures.exitCode(report.results());
    }
}
