package dev.quiver.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.quiver.SettingsException;
import dev.quiver.bench.advise.AdviseCommand;
import dev.quiver.bench.attach.AttachCommand;
import dev.quiver.bench.compare.CompareCommand;
import dev.quiver.bench.compare.SweepCommand;
import dev.quiver.bench.doctor.DoctorCommand;
import dev.quiver.bench.inspect.InspectCommand;
import dev.quiver.bench.jmh.JmhCommand;
import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.measure.Progress;
import dev.quiver.bench.replay.ReplayCommand;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Environment;
import dev.quiver.bench.run.RunCommand;
import dev.quiver.bench.saved.ReportCommand;
import dev.quiver.bench.study.StudyCommand;
import dev.quiver.ipc.ArrowFormatException;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The entry point. Results go to stdout, all else to stderr. Exit 0; 2 for bad usage or bad input; 1 otherwise. */
@Command(
        name = "quiver",
        description = "The allocator lab for Apache Arrow Java.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            AdviseCommand.class,
            CompareCommand.class,
            SweepCommand.class,
            InspectCommand.class,
            RunCommand.class,
            AttachCommand.class,
            ReplayCommand.class,
            StudyCommand.class,
            ReportCommand.class,
            JmhCommand.class,
            DoctorCommand.class
        })
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    @Option(names = "--stack-trace", scope = CommandLine.ScopeType.INHERIT, description = "Show where an error arose.")
    boolean stackTrace;

    private Main() {}

    public static void main(String[] args) {
        prepareJvm();
        System.exit(run(args));
    }

    /** Runs a command and returns its exit code. */
    public static int run(String... args) {
        Main main = new Main();
        CommandLine line = new CommandLine(main)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(100)
                .setParameterExceptionHandler((e, ignored) -> badUsage(e))
                .setExecutionExceptionHandler((e, command, parsed) -> main.failed(e));
        line.getCommandSpec().version("quiver " + Environment.version("quiver"));
        if (args.length == 0) {
            line.usage(System.err);
            return CommandLine.ExitCode.USAGE;
        }
        try {
            int code = line.execute(args);
            return code == 0 && System.out.checkError()
                    ? main.failed(new IOException("Could not write the results to stdout."))
                    : code;
        } catch (OutOfMemoryError | LinkageError e) {
            return main.failed(e);
        } finally {
            Cleanup.commandEnded();
        }
    }

    private static int badUsage(ParameterException e) {
        String message = String.valueOf(e.getMessage());
        Progress.say(message + (message.endsWith(".") ? "" : ".") + " See: "
                + e.getCommandLine().getCommandSpec().qualifiedName() + " --help");
        return CommandLine.ExitCode.USAGE;
    }

    private int failed(Throwable thrown) {
        Throwable e = thrown instanceof UncheckedIOException unchecked
                ? Objects.requireNonNull(unchecked.getCause())
                : thrown;
        if (stackTrace) {
            e.printStackTrace(System.err);
        }
        Optional<String> badInput = badInput(e);
        // After Ctrl-C, an error is only the echo of killed children and deleted files.
        if (!Cleanup.interrupted()) {
            Progress.say(badInput.orElse("quiver failed: " + cause(e)));
        }
        return badInput.isPresent() ? CommandLine.ExitCode.USAGE : CommandLine.ExitCode.SOFTWARE;
    }

    /** A plain IOException has its message alone to tell; the name of any other says something too. */
    private static String cause(Throwable e) {
        if (e.getClass() == IOException.class) {
            return String.valueOf(e.getMessage());
        }
        return e.toString().lines().findFirst().orElse("")
                + (e instanceof IOException ? "" : " (--stack-trace shows where)");
    }

    private static Optional<String> badInput(Throwable e) {
        if (e instanceof NoSuchFileException missing) {
            return Optional.of(missing.getFile() + " does not exist: no such file. Check the path.");
        }
        if (e instanceof AccessDeniedException denied) {
            return Optional.of(denied.getFile() + " cannot be opened: permission denied. Check its owner and mode.");
        }
        boolean usersFault =
                e instanceof BadInputException || e instanceof SettingsException || e instanceof ArrowFormatException;
        return usersFault ? Optional.ofNullable(e.getMessage()) : Optional.empty();
    }

    /** Does what a manifest cannot, so that {@code java -jar} needs no flag. */
    private static void prepareJvm() {
        // Results are UTF-8 whatever the locale, which in a container is often ASCII.
        System.setOut(new PrintStream(System.out, true, UTF_8));
        System.setErr(new PrintStream(System.err, true, UTF_8));
        System.getProperties().putIfAbsent("io.netty.noUnsafe", "false");

        try {
            // From JDK 24 on, Arrow's first use of Unsafe prints four lines that the user can do nothing about.
            Field warned = Class.forName("sun.misc.Unsafe").getDeclaredField("memoryAccessWarned");
            warned.setAccessible(true);
            warned.setBoolean(null, true);
        } catch (ReflectiveOperationException e) {
            // This JDK has no such warning.
        }
    }
}
