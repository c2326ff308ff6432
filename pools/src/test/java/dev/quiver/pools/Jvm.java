package dev.quiver.pools;

import static java.util.stream.Collectors.joining;

import dev.quiver.fixtures.Processes;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Runs a program in a JVM of its own, on the tests' class path. */
final class Jvm {
    private final List<String> flags;
    private String absentJars = "";
    private Map<String, String> variables = Map.of();

    Jvm(List<String> flags) {
        this.flags = flags;
    }

    /** Leaves out the jars whose names match. */
    Jvm without(String jars) {
        absentJars = jars;
        return this;
    }

    Jvm with(Map<String, String> variables) {
        this.variables = variables;
        return this;
    }

    /** What it printed. It must end by itself, and well. */
    String run(Class<?> program, String... args) throws IOException, InterruptedException {
        String classPath = Arrays.stream(Processes.CLASS_PATH.split(File.pathSeparator))
                .filter(entry -> !new File(entry).getName().matches(absentJars))
                .collect(joining(File.pathSeparator));
        ProcessBuilder java = Processes.java(
                "-XX:+ErrorFileToStdout", Processes.ARROW_FLAGS, "-cp", classPath, flags, program.getName(), args);
        java.environment().putAll(variables);
        return Processes.output(java);
    }
}
