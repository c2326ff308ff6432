package dev.quiver.consumers;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The two adapters in a project that has only Quiver's jars, JNA and Netty, with no JVM flag. */
class WithoutArrowIT {
    private static final String VERSION = System.getProperty("test.version");
    private static final Path QUIVER = Ran.ROOT.resolve("bench/target/quiver.jar");

    @TempDir
    Path project;

    private List<Path> libraries;

    @ParameterizedTest
    @ValueSource(strings = {"4.1.119.Final", "4.2.20.Final"})
    void bothRunAreTracedAndTheirTracesReplay(String netty) throws Exception {
        Files.copy(
                Path.of("src/test/resources/Plain.java"),
                Files.createDirectories(project.resolve("src/main/java")).resolve("Plain.java"));
        libraries = Build.MAVEN.libraries(
                project,
                List.of(
                        "dev.quiver:quiver-allocators:" + VERSION,
                        "dev.quiver:quiver-tracing:" + VERSION,
                        "io.netty:netty-buffer:" + netty),
                "");

        assertThat(plain("quiver-(core|pools)|jna", "buffers", "Guard:limit=64m")
                        .out())
                .contains("PoolExhaustedException");
        assertThat(plain("quiver-(core|pools)|jna|netty", "netty", "Arena:limit=64m")
                        .out())
                .contains("last 1048575", "OutOfDirectMemoryError");

        String traced = "Arena:limit=64m:trace=leaks,stacks,profile,record,jmx,jfr";
        Ran buffers = plain("quiver-(core|pools|tracing)|jna", "buffers", traced);
        assertThat(buffers.out()).contains("refusals 1");
        assertThat(buffers.err())
                .contains(
                        "(3000 bytes) open at exit",
                        "at Plain.main(Plain.java:15)",
                        "the pool Arena refused",
                        "the profile is in");
        assertThat(plain("quiver-(core|pools|tracing)|jna|netty", "netty", traced)
                        .err())
                .contains("(3000 bytes) open as the pool closes", "at Plain$Netty.run(");
        assertThat(Ran.in(
                                project,
                                Map.of(),
                                Ran.JAVA,
                                "-jar",
                                QUIVER,
                                "run",
                                "--trace=leaks",
                                "--",
                                Ran.JAVA,
                                "-cp",
                                classPath("quiver-(core|pools)|jna"),
                                "Plain",
                                "buffers",
                                "limit=64m")
                        .err())
                .contains("at Plain.main(Plain.java:15)");

        List<Path> traces;
        try (Stream<Path> files = Files.list(project)) {
            traces = files.filter(file -> file.toString().endsWith(".qtrace")).toList();
        }
        assertThat(traces).hasSize(2);
        for (Path trace : traces) {
            assertThat(Ran.in(
                                    project,
                                    Map.of(),
                                    Ran.JAVA,
                                    "-jar",
                                    QUIVER,
                                    "replay",
                                    trace,
                                    "--allocators=Arena",
                                    "--forks=1",
                                    "--format=json")
                            .out())
                    .containsPattern("\"peakResidentBytes\" : \\d");
        }
    }

    private Ran plain(String jars, String... arguments) throws Exception {
        List<Object> command = new ArrayList<>(List.of(Ran.JAVA, "-cp", classPath(jars), "Plain"));
        command.addAll(List.of(arguments));
        return Ran.in(project, Map.of(), command.toArray());
    }

    private String classPath(String jars) {
        return libraries.stream()
                .filter(jar -> jar.getFileName().toString().matches("(" + jars + ")-.*"))
                .map(jar -> File.pathSeparator + jar)
                .collect(joining("", "target/classes", ""));
    }
}
