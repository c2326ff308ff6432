package dev.quiver.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.fixtures.Processes;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A real child JVM that has ended. It gets no flag but those of the test. */
record Jvm(int status, String out, String err) {
    static final Path TARGET = Path.of(System.getProperty("test.root"), "agent", "target");
    static final Path AGENT_JAR = TARGET.resolve("quiver-agent.jar");
    static final String AGENT = "-javaagent:" + AGENT_JAR;
    static final String TYPE = "-Darrow.allocation.manager.type=";

    static final String NO_LIMIT = ", with no limit set";

    /** What the probe prints when any Quiver pool has served it. */
    static final String POOLED = "PoolManager capacity=1024 read=42";

    static Jvm probe(List<Path> classPath, String allocator, String... flags) throws Exception {
        return of(Processes.java(flags, AGENT, TYPE + allocator, "-cp", join(classPath), "program.Probe"));
    }

    /** Without the agent, and with the flags that Arrow then needs. */
    static Jvm stock(List<Path> classPath, String... program) throws Exception {
        return of(Processes.java(Processes.ARROW_FLAGS, "-cp", join(classPath), program));
    }

    static Jvm run(String... args) throws Exception {
        return run(Map.of(), args);
    }

    static Jvm run(Map<String, String> variables, String... args) throws IOException, InterruptedException {
        ProcessBuilder java = Processes.java((Object) args);
        java.environment().putAll(variables);
        return of(java);
    }

    /** Any command. */
    static Jvm of(List<String> command) throws IOException, InterruptedException {
        return of(Processes.command(command));
    }

    private static Jvm of(ProcessBuilder builder) throws IOException, InterruptedException {
        Processes.Ended ended = Processes.run(builder.directory(TARGET.toFile()));
        return new Jvm(ended.status(), ended.out(), ended.err());
    }

    static String join(List<Path> paths) {
        return paths.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }

    /** The lines that Quiver printed, without their prefix. */
    List<String> said() {
        return err.lines()
                .filter(line -> line.startsWith("quiver: "))
                .map(line -> line.substring("quiver: ".length()))
                .toList();
    }

    /** Those of them that name an allocator in force; a machine without huge pages adds others. */
    List<String> announced() {
        String prefix = "the Arrow allocator is ";
        return said().stream()
                .filter(line -> line.startsWith(prefix))
                .map(line -> line.substring(prefix.length()))
                .toList();
    }

    Jvm printed(String... expected) {
        assertThat(status).as(err).isZero();
        assertThat(out).as(err).contains(expected);
        return this;
    }

    void stoppedWith(String... words) {
        assertThat(status).as(err).isEqualTo(2);
        assertThat(out).isEmpty();
        assertThat(err).contains(words).doesNotContain("\tat ");
    }
}
