package dev.quiver.bench.jmh;

import dev.quiver.bench.cli.ClassPath;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.LoadMeter;
import dev.quiver.bench.measure.Progress;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.internal.io.FileKinds;
import dev.quiver.internal.settings.Allocators;
import dev.quiver.internal.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.Stack;
import java.util.concurrent.Callable;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.runner.NoBenchmarksException;
import org.openjdk.jmh.runner.ProfilersFailedException;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Hands its arguments to JMH, but for {@code --class-path}, {@code --allocators} and {@code --vary}. */
@Command(
        name = "jmh",
        description = "Run plain JMH with its own flags; jmh -h lists them. --class-path adds your own benchmarks.",
        preprocessor = JmhCommand.Verbatim.class)
public final class JmhCommand implements Callable<Integer> {
    private static final Set<String> CLASS_PATH = Set.of("--class-path", "-cp");

    private final List<String> args = new ArrayList<>();
    private final List<String> classPaths = new ArrayList<>();
    private final List<String> allocators = new ArrayList<>();
    private final List<String> varied = new ArrayList<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        try {
            ClassPath classPath = new ClassPath(classPaths);
            OwnBenchmarks own = new OwnBenchmarks(classPath.entries());
            if (!classPaths.isEmpty() && !classPath.load() && own.isEmpty()) {
                throw new BadInputException(
                        "--class-path holds no JMH benchmark and no allocator. Compile benchmarks with JMH's"
                                + " annotation processor, which writes META-INF/BenchmarkList.");
            }
            CommandLineOptions given = new CommandLineOptions(args.toArray(String[]::new));
            protect("-o", given.getOutput().orElse(null), "# (JMH|Detect|\\*\\*\\*)");
            protect(
                    "-rff",
                    given.getResult().orElse(null),
                    "\\[\\s*(]|\\{\\s*\"jmhVersion\")|\"?Benchmark[\" ]|\\\\begin\\{tabular}");
            obeyProperty(given);
            if (given.getThreads().orElse(1) > Runtime.getRuntime().availableProcessors()) {
                Progress.say(
                        "With more threads than cores, JMH's sum of each thread's rate can pass what the cores could do.");
            }
            LoadMeter meter = new LoadMeter();
            meter.start();
            int exitCode = own.isEmpty() ? runOurs(given) : runOwn(own, given);
            meter.stop(0);
            if (!lists(given)) {
                meter.load().whyBusy().ifPresent(why -> Progress.say("Do not trust the times: " + why + "."));
            }
            return exitCode;
        } catch (CommandLineOptionException e) {
            throw new BadInputException(e.getMessage() + ". See: quiver jmh -h");
        } catch (PatternSyntaxException e) {
            throw new BadInputException(
                    "'" + e.getPattern() + "' is no pattern for benchmarks: " + e.getDescription() + ".");
        } catch (NoBenchmarksException e) {
            throw new BadInputException("No benchmark matches. List them with: quiver jmh -l");
        } catch (ProfilersFailedException e) {
            throw new BadInputException("A profiler cannot run: "
                    + Objects.requireNonNullElse(e.getCause(), e).getMessage() + ". List them with: quiver jmh -lprof");
        } catch (RunnerException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private int runOwn(OwnBenchmarks own, CommandLineOptions given)
            throws IOException, InterruptedException, NoBenchmarksException {
        if (!own.match(given.getIncludes())) {
            throw new BadInputException("None of your benchmarks matches. List them by adding -l.");
        }
        if (given.getForkCount().orElse(1) == 0) {
            throw new BadInputException("With -f 0 there is no fork to give an allocator. Use -f 1 or more.");
        }
        // JMH takes these as they are, so a slip would fail only when its turn came.
        given.getParameter(Contender.KNOB.key()).orElse(List.of()).forEach(name -> Contender.checked(name, List.of()));
        return own.run(chosen().allocators(Contender.names(), List.of()), !allocators.isEmpty(), args);
    }

    private int runOurs(CommandLineOptions given) throws IOException, RunnerException {
        if (lists(given)) {
            org.openjdk.jmh.Main.main(args.toArray(String[]::new));
            return 0;
        }
        ChainedOptionsBuilder options = new OptionsBuilder().parent(given).addProfiler(ForkSetup.class);
        if (!given.getJvmArgs().hasValue()) {
            // Forks would inherit this JVM's flags, with which the script turns the optimizing compiler off.
            options.jvmArgs(Forks.flags().toArray(String[]::new));
        }
        if (!allocators.isEmpty() || !varied.isEmpty()) {
            List<String> rows = chosen().list(
                            Contender.KNOB,
                            List.copyOf(given.getParameter(Contender.KNOB.key())
                                    .orElse(List.of(Allocators.NETTY, Contender.ARENA))));
            options.param(Contender.KNOB.key(), chosen().varied(rows).toArray(String[]::new));
        }
        return new Runner(options.build()).run().isEmpty() ? 1 : 0;
    }

    private Request chosen() {
        Map<Knob<?>, List<String>> typed = new HashMap<>(Map.of(Contender.KNOB, allocators, Request.VARY, varied));
        typed.values().removeIf(List::isEmpty);
        return new Request(typed, /* quick= */ false);
    }

    /** Each fork is given its row's allocator, which would override one that the JVM's flags name. So that one becomes the row. */
    private void obeyProperty(CommandLineOptions given) {
        OwnBenchmarks.namedBy(given.getJvmArgsPrepend(), given.getJvmArgs(), given.getJvmArgsAppend())
                .ifPresent(name -> {
                    List<String> rows = chosen().list(
                                    Contender.KNOB,
                                    List.copyOf(given.getParameter(Contender.KNOB.key())
                                            .orElse(List.of(name))));
                    if (!rows.stream().allMatch(name::equalsIgnoreCase)) {
                        throw new BadInputException("-D" + Settings.ALLOCATOR_PROPERTY + "=" + name + " and the rows "
                                + String.join(", ", rows) + " name different allocators. Leave one of them out.");
                    }
                    allocators.add(Contender.checked(name, List.of()).name());
                });
    }

    private static boolean lists(CommandLineOptions given) {
        return given.shouldHelp()
                || given.shouldList()
                || given.shouldListWithParams()
                || given.shouldListProfilers()
                || given.shouldListResultFormats();
    }

    /** JMH would empty the file, whatever it holds. */
    private static void protect(String flag, @Nullable String file, String jmhsStart) throws IOException {
        if (file != null && !FileKinds.isEmptyOrStartsAs(Path.of(file), jmhsStart)) {
            throw new BadInputException(
                    flag + " " + file + " would overwrite a file that JMH did not write. Name another file.");
        }
    }

    /** Takes every argument before picocli sees it, {@code -h} too. */
    static final class Verbatim implements CommandLine.IParameterPreprocessor {
        @Override
        public boolean preprocess(Stack<String> args, CommandSpec command, ArgSpec arg, Map<String, Object> info) {
            JmhCommand jmh = (JmhCommand) command.userObject();
            while (!args.isEmpty()) {
                String word = args.pop();
                String[] flag = word.split("=", 2);
                List<String> values = CLASS_PATH.contains(flag[0])
                        ? jmh.classPaths
                        : Contender.KNOB.flag().equals(flag[0])
                                ? jmh.allocators
                                : Request.VARY.flag().equals(flag[0]) ? jmh.varied : null;
                if (values == null) {
                    jmh.args.add(word);
                } else if (flag.length == 1 && args.isEmpty()) {
                    throw new ParameterException(command.commandLine(), word + " needs a value.");
                } else {
                    values.add(flag.length == 2 ? flag[1] : args.pop());
                }
            }
            return false;
        }
    }
}
