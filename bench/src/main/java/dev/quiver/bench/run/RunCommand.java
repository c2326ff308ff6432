package dev.quiver.bench.run;

import dev.quiver.bench.cli.ClassPath;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Launcher;
import dev.quiver.internal.settings.Settings;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code quiver run}: any command, with each JVM in it under the agent. */
@Command(
        name = "run",
        description = "Run a program under the agent, and print pool statistics at its end.",
        showEndOfOptionsDelimiterInUsageHelp = true,
        modelTransformer = RunCommand.OptionsEndAtCommand.class)
public final class RunCommand implements Callable<Integer> {
    @Option(
            names = "--allocator",
            paramLabel = "NAME",
            defaultValue = "${sys:" + Settings.ALLOCATOR_PROPERTY + ":-${env:" + Settings.ALLOCATOR_VARIABLE + "}}",
            description = "The allocator, perhaps with settings: Arena:pages=small:limit=1g (default: the one that "
                    + Settings.ALLOCATOR_VARIABLE + " names, or Arena).")
    private @Nullable String allocator;

    @Option(
            names = "--trace",
            paramLabel = "WHAT",
            description = "Any of stacks, leaks, profile, record, jmx and jfr, with commas.")
    private List<String> trace = List.of();

    @Option(
            names = {"--class-path", "-cp"},
            paramLabel = "PATH",
            description = "Jars and folders with your own allocators.")
    private List<String> classPaths = List.of();

    @Option(
            names = "--fail-on-leak",
            description = "Exit with 1 if any JVM of the command leaks a buffer, or Guard finds something.")
    private boolean failOnLeak;

    @Option(
            names = "--native",
            description = "At the end, name the lines whose malloc memory grew. It loads async-profiler.")
    private boolean followsMalloc;

    @Parameters(paramLabel = "COMMAND", arity = "1..*", description = "The program and its arguments.")
    private List<String> command = List.of();

    @Override
    public Integer call() throws IOException {
        OpenFiles files = OpenFiles.atStart();
        new ClassPath(classPaths).loadAllocators();
        // The program inherits the variables, so a bad one is better found before it starts.
        Settings.fromEnvironment();
        String spec = allocator == null || allocator.isBlank() ? "Arena" : allocator;
        Contender contender =
                Contender.checked(trace.isEmpty() ? spec : spec + ":trace=" + String.join(",", trace), List.of());
        Launcher launcher = Launcher.create();
        if (!failOnLeak && !followsMalloc) {
            return CommandStarter.to(command, launcher.variables(contender, "statistics", List.of()), files);
        }
        try (ExitSummary after = new ExitSummary(failOnLeak, followsMalloc)) {
            return CommandStarter.runAsChild(
                    command, launcher.variables(contender, "statistics", after.flags()), after::judge);
        }
    }

    /** Where the user leaves out {@code --}, the program's own options still stay its own. */
    static final class OptionsEndAtCommand implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec spec) {
            spec.parser().stopAtPositional(true);
            return spec;
        }
    }
}
