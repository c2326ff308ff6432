package dev.quiver.pools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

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
        Path log = Files.createTempFile("quiver-jvm", ".log");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+ErrorFileToStdout",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-Dio.netty.noUnsafe=false",
                "-cp",
                Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                        .filter(entry -> !new File(entry).getName().matches(absentJars))
                        .collect(joining(File.pathSeparator))));
        command.addAll(flags);
        command.add(program.getName());
        command.addAll(List.of(args));
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().putAll(variables);
        Process process = builder.start();
        try {
            boolean ended = process.waitFor(60, TimeUnit.SECONDS);
            String output = new String(Files.readAllBytes(log), UTF_8);
            assertThat(ended && process.exitValue() == 0).as(output).isTrue();
            return output;
        } finally {
            process.destroyForcibly();
            Files.delete(log);
        }
    }
}
