package dev.quiver.bench.measure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.quiver.bench.report.Report;
import dev.quiver.internal.text.FactLine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Starts the processes that measure, with what they need and nothing that they must not inherit, and reads them. */
public final class Forks {
    /** What Arrow, Netty and JNA ask of JDK 17 to 25. A child gets nothing from the jar's manifest. */
    public static final List<String> JVM_FLAGS = List.of(
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--enable-native-access=ALL-UNNAMED",
            "-Dio.netty.noUnsafe=false",
            "-Dsun.misc.unsafe.memory.access=allow");

    /** Each of these could switch or tune an allocator behind the back of the row that is named after it. */
    private static final Pattern STRAY_VARIABLE =
            Pattern.compile("(QUIVER|ARROW|(JE_ARROW_|JE_)?MALLOC|TCMALLOC)_.*|(?i:MIMALLOC)_.*"
                    + "|GLIBC_TUNABLES|LD_PRELOAD|JAVA_TOOL_OPTIONS|_JAVA_OPTIONS|JDK_JAVA_OPTIONS");

    private static final Pattern CRASH =
            Pattern.compile("(?m)^#\\s+((?:SIG[A-Z]+|EXCEPTION_\\w+)|There is insufficient memory.*)");
    private static final Pattern NOTICE = Pattern.compile("(?m)^quiver: (?!the Arrow allocator is ).*");
    private static final Set<String> NOTICES_SEEN = ConcurrentHashMap.newKeySet();

    /** 128 + SIGKILL. */
    private static final int KILLED = 137;

    /** The JVM says why it will not start in its first line or two; the rest is boilerplate. */
    private static final int REASON_LINES = 2;

    private Forks() {}

    public static String javaProgram() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
    }

    /** The command for a JVM like this one, with this class path, that runs a main class. */
    public static List<String> java(List<String> flags, Class<?> main, List<String> args) {
        List<String> classPath = List.of("-cp", System.getProperty("java.class.path"), main.getName());
        return Stream.of(List.of(javaProgram()), flags, classPath, args)
                .flatMap(List::stream)
                .toList();
    }

    /** The needed flags, and those that keep a killed or crashed child's files inside the temporary folder. */
    public static List<String> flags() throws IOException {
        List<String> flags = new ArrayList<>(JVM_FLAGS);
        flags.add("-XX:-UsePerfData");
        flags.add("-XX:-CreateCoredumpOnCrash");
        flags.add("-XX:ErrorFile=" + Cleanup.folder().resolve("crash-%p.log"));
        flags.add("-Djava.io.tmpdir=" + Cleanup.folder());
        flags.add("-Djna.tmpdir=" + Cleanup.folder());
        return flags;
    }

    /** The variables that are set here and that no fork gets. */
    public static List<String> strayVariables() {
        return System.getenv().keySet().stream()
                .filter(STRAY_VARIABLE.asMatchPredicate())
                .sorted()
                .toList();
    }

    /** Tells a report what the forks did not get. */
    public static void describe(Report.Builder report) {
        if (!strayVariables().isEmpty()) {
            report.note("Kept from the forks: " + String.join(", ", strayVariables())
                    + ". Write settings as in Arena:limit=1g, or choose a tuned row.");
        }
    }

    /**
     * Runs a main class under an allocator. It is to answer through {@link Facts#serve}.
     *
     * @param launcher a command that starts the JVM, such as {@code taskset -c 0}
     */
    public static Sample run(
            Contender contender, List<String> launcher, List<String> flags, Class<?> main, List<String> args)
            throws TrialException, IOException, InterruptedException {
        List<String> all = Stream.of(flags(), AgentJar.flagsOfFork(contender), flags)
                .flatMap(List::stream)
                .toList();
        return run(
                Stream.concat(launcher.stream(), java(all, main, args).stream()).toList(), contender.variables());
    }

    /** Runs any program that answers in the lines of {@link Facts}. */
    public static Sample run(List<String> command, Map<String, String> variables)
            throws TrialException, IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        strayVariables().forEach(builder.environment()::remove);
        builder.environment().putAll(variables);
        builder.environment().put("TMPDIR", Cleanup.folder().toString());
        Process fork;
        try {
            fork = builder.start();
        } catch (IOException e) {
            throw new TrialException(String.valueOf(e.getMessage()));
        }
        String output = new String(fork.getInputStream().readAllBytes(), UTF_8);
        int exitCode = fork.waitFor();
        // What the library said there, such as a fallback to small pages, is repeated once for the whole run.
        NOTICE.matcher(output)
                .results()
                .map(MatchResult::group)
                .filter(NOTICES_SEEN::add)
                .forEach(Progress::say);
        Sample sample = Facts.collect(output);
        Optional<String> error = sample.fact(Facts.ERROR);
        if (error.isPresent() || exitCode != 0) {
            throw new TrialException(error.orElseGet(() -> whyEnded(exitCode, output)));
        }
        return sample;
    }

    private static String whyEnded(int exitCode, String output) {
        if (exitCode == KILLED) {
            return "the fork was killed, most likely for lack of memory";
        }
        Matcher crash = CRASH.matcher(output);
        if (crash.find()) {
            return "the JVM crashed: " + crash.group(1);
        }
        String words = output.lines()
                .filter(line -> !line.isBlank() && !line.startsWith(FactLine.PREFIX))
                .limit(REASON_LINES)
                .collect(joining("; "));
        return "the fork ended with exit code " + exitCode + (words.isEmpty() ? "" : ": " + words);
    }
}
