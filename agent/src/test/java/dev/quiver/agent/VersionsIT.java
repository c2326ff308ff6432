package dev.quiver.agent;

import static dev.quiver.agent.Jvm.AGENT;
import static dev.quiver.agent.Jvm.POOLED;
import static dev.quiver.agent.Jvm.TYPE;
import static dev.quiver.agent.Jvm.join;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Other releases of Arrow, which the profile {@code slow} copies to {@code target/arrow}. */
@Tag("slow")
class VersionsIT {
    private static final Path RELEASES = Jvm.TARGET.resolve("arrow");

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"15.0.2, 4.1.104", "18.3.0, 4.1.104", "19.0.0, 4.2.9"})
    void everyKindOfAllocatorWorks(String arrow, String netty) throws Exception {
        List<Path> jars = classPath(arrow, netty);
        Jvm.probe(jars, "Arena").printed(POOLED);
        Jvm.probe(jars, "Direct", "-Dquiver.rounding=exact").printed("PoolManager capacity=1000 read=42");
        Jvm.probe(jars, "NettyPooled").printed(POOLED);
        Jvm.probe(jars, "Netty").printed("NettyAllocationManager capacity=1024 read=42");
        Jvm.probe(jars, "Unsafe").printed("UnsafeAllocationManager capacity=1024 read=42");
    }

    @ParameterizedTest
    @ValueSource(strings = {"15.0.2", "18.3.0", "19.0.0"})
    void tracingWorks(String arrow) throws Exception {
        Jvm jvm = Jvm.run(
                AGENT,
                TYPE + "Arena:trace=stacks,leaks,profile,record",
                "-Dquiver.trace.dir=" + folder,
                "-cp",
                join(classPath(arrow)),
                "program.Leaker");
        assertThat(jvm.printed("heard 2097152", "Arrow refused").err()).contains("program.Leaker.leak");
    }

    @ParameterizedTest
    @ValueSource(strings = {"15.0.2", "18.3.0", "19.0.0"})
    void relocationWorks(String arrow) throws Exception {
        List<Path> jars = classPath(arrow);
        jars.remove(Jars.PROGRAM);
        Path fat = Jars.fat(folder.resolve("app.jar"), jars, Map.of("org.apache.arrow", "shaded.org.apache.arrow"));
        Jvm.run(AGENT, TYPE + "Arena", "-jar", fat.toString()).printed(POOLED);
    }

    @Test
    void worksInArrowsOwnJdbcDriver() throws Exception {
        Map<String, String> moves = Map.of("org.apache.arrow", "org.apache.arrow.driver.jdbc.shaded.org.apache.arrow");
        List<Path> jars = List.of(
                Jars.fat(folder.resolve("app.jar"), List.of(), moves),
                RELEASES.resolve("flight-sql-jdbc-driver-18.3.0.jar"));
        Jvm.probe(jars, "Arena").printed(POOLED);
        Jvm.probe(jars, "NettyPooled").printed(POOLED);
        Jvm.probe(jars, "Netty").printed("NettyAllocationManager");
    }

    @Test
    void anArrowThatIsTooOldIsReportedAndKeepsItsManager() throws Exception {
        // Not the probe: this Arrow cannot make a ByteBuffer on JDK 21 and later.
        Jvm jvm = Jvm.run(AGENT, TYPE + "Arena", "-cp", join(classPath("2.0.0")), "program.Leaker");
        assertThat(jvm.said())
                .singleElement()
                .asString()
                .startsWith("cannot patch the Arrow in org.apache.arrow.memory");
        jvm.printed("heard 2097152");
    }

    private static List<Path> classPath(String... versions) throws IOException {
        List<Path> jars = new ArrayList<>(Jars.named("slf4j-api-", "slf4j-nop-"));
        jars.add(Jars.PROGRAM);
        for (String version : versions) {
            try (Stream<Path> files = Files.list(RELEASES)) {
                files.filter(file -> file.getFileName().toString().matches("(arrow|netty)-.*-" + version + "\\..*"))
                        .forEach(jars::add);
            }
        }
        return jars;
    }
}
