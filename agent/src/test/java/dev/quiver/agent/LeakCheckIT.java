package dev.quiver.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The JUnit extension in JVMs of their own: with and without the agent, and on an older JUnit. */
class LeakCheckIT {
    private static final String AUTODETECTION = "-Djunit.jupiter.extensions.autodetection.enabled=true";

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyLeakFailsItsTestHoweverTheExtensionIsRegistered(boolean agent) throws Exception {
        check(
                Jars.named(""),
                agent
                        ? List.of(Jvm.AGENT, Jvm.TYPE + "Arena", "-XX:+DisableAttachMechanism", AUTODETECTION)
                        : List.of());
    }

    @Test
    @Tag("slow")
    void soItDoesOnAnOlderJunit() throws Exception {
        List<Path> jars = new ArrayList<>(Releases.classPath(
                "20.0.0",
                "org.junit.jupiter:junit-jupiter:5.10.2",
                "org.junit.platform:junit-platform-launcher:1.10.2"));
        jars.addAll(Jars.named(""));
        jars.removeAll(Jars.named("junit-"));
        check(jars, List.of());
    }

    @Test
    void autodetectionChecksASuiteWithNoAnnotation() throws Exception {
        run(
                        Jars.named(""),
                        List.of(AUTODETECTION, "-Djunit.jupiter.execution.parallel.enabled=true"),
                        "Unannotated",
                        "Parallel")
                .printed(
                        "leaksUnderAutodetection(): The test leaked 64 bytes",
                        "leaksOnAnotherThread(BufferAllocator): The test leaked 64 bytes",
                        "1 passed");
    }

    @Test
    void whereItCannotSeeTheTestFailsWithTheCause() throws Exception {
        run(Jars.named(""), List.of("-XX:+DisableAttachMechanism"), "Resolved")
                .printed("LeakCheck cannot see Arrow's allocators: this JVM does not let it load an agent", "0 passed");
    }

    private static void check(List<Path> jars, List<String> flags) throws Exception {
        Jvm jvm = run(jars, flags, "PerClass", "Registered", "OnAMethod", "Resolved")
                .printed("3 passed");
        assertThat(jvm.out().lines())
                .filteredOn(line -> !line.endsWith(" passed"))
                .hasSize(6)
                .allMatch(
                        line -> line.matches(
                                "(leaks\\w+)\\(\\): The test leaked 64 bytes in 1 buffer, allocated at .*\\.\\1\\(Suite.java:\\d+\\)"));
    }

    private static Jvm run(List<Path> jars, List<String> flags, String... classes) throws Exception {
        return Jvm.stock(
                jars,
                Stream.of(List.of("-ea"), flags, List.of("program.Suite"), List.of(classes))
                        .flatMap(List::stream)
                        .toArray(String[]::new));
    }
}
