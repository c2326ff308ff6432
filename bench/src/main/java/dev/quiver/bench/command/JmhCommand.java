package dev.quiver.bench.command;

import dev.quiver.bench.job.jmh.ForkSetup;
import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.report.BadInputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Stack;
import java.util.concurrent.Callable;
import org.openjdk.jmh.runner.NoBenchmarksException;
import org.openjdk.jmh.runner.ProfilersFailedException;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;

/** Hands its arguments to JMH. */
@Command(
        name = "jmh",
        description = "Run plain JMH with its own flags; jmh -h lists them.",
        preprocessor = JmhCommand.Verbatim.class)
public final class JmhCommand implements Callable<Integer> {
    private final List<String> args = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        try {
            CommandLineOptions given = new CommandLineOptions(args.toArray(String[]::new));
            if (given.shouldHelp()
                    || given.shouldList()
                    || given.shouldListWithParams()
                    || given.shouldListProfilers()
                    || given.shouldListResultFormats()) {
                org.openjdk.jmh.Main.main(args.toArray(String[]::new));
                return 0;
            }

            return new Runner(options(given)).run().isEmpty() ? 1 : 0;
        } catch (CommandLineOptionException e) {
            throw new BadInputException(e.getMessage() + ". See: quiver jmh -h");
        } catch (NoBenchmarksException e) {
            throw new BadInputException("No benchmark matches. List them with: quiver jmh -l");
        } catch (ProfilersFailedException e) {
            throw new BadInputException("A profiler cannot run: "
                    + Objects.requireNonNullElse(e.getCause(), e).getMessage() + ". List them with: quiver jmh -lprof");
        } catch (RunnerException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private static Options options(CommandLineOptions given) throws IOException {
        ChainedOptionsBuilder options = new OptionsBuilder().parent(given).addProfiler(ForkSetup.class);
        if (!given.getJvmArgs().hasValue()) {
            // Forks would inherit this JVM's flags, with which the script turns the optimizing compiler off.
            options.jvmArgs(Forks.flags().toArray(String[]::new));
        }
        return options.build();
    }

    /** Takes every argument before picocli sees it, {@code -h} too. */
    static final class Verbatim implements CommandLine.IParameterPreprocessor {
        @Override
        public boolean preprocess(Stack<String> args, CommandSpec command, ArgSpec arg, Map<String, Object> info) {
            while (!args.isEmpty()) {
                ((JmhCommand) command.userObject()).args.add(args.pop());
            }
            return false;
        }
    }
}
