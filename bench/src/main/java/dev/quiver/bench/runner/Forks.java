package dev.quiver.bench.runner;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** What every child JVM needs, and what it must not inherit. */
public final class Forks {
    /** What Arrow, Netty and JNA ask of JDK 17 to 25. A child gets nothing from the jar's manifest. */
    public static final List<String> JVM_FLAGS = List.of(
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--enable-native-access=ALL-UNNAMED",
            "-Dio.netty.noUnsafe=false",
            "-Dsun.misc.unsafe.memory.access=allow");

    /** Each of these could switch or tune an allocator behind the back of the row that is named after it. */
    private static final Pattern STRAY_VARIABLE =
            Pattern.compile("QUIVER_.*|ARROW_.*|LD_PRELOAD|JAVA_TOOL_OPTIONS|_JAVA_OPTIONS|JDK_JAVA_OPTIONS");

    private Forks() {}

    /** A JVM like this one, with this class path, that runs a main class. */
    public static ProcessBuilder java(List<String> flags, Class<?> main, List<String> args) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(flags());
        command.addAll(flags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(args);
        ProcessBuilder builder = new ProcessBuilder(command);
        strayVariables().forEach(builder.environment()::remove);
        return builder;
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
}
