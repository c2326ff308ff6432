package dev.quiver.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SparkIT {
    private static final int BATCHES = 8;
    private static final int ROWS = 4000;

    /** The check is of results, and these JVMs spend most of their lives starting. */
    private static final String QUICK_START = "-XX:TieredStopAtLevel=1 ";

    @TempDir
    Path stockHome;

    @TempDir
    Path arenaHome;

    @Test
    void executorsUnderTheAgentGiveStockResultsFromArena() throws Exception {
        Path statistics = arenaHome.resolve("statistics");
        Ran arena = run(arenaHome, Ran.arenaFlags("statistics=" + statistics));
        assertThat(arena.out()).isEqualTo(run(stockHome, "").out()).contains(BATCHES * ROWS / 2 + " rows");
        assertThat(arena.err()).as("the driver has no agent").doesNotContain("quiver:");
        // The executors may outlive their driver by a moment, but not by the whole stock run.
        Ran.assertArenaServedWithoutLeak(Files.readString(statistics), 2, BATCHES);
    }

    @Test
    void guardFindsNothing() throws Exception {
        Ran guard = run(arenaHome, Ran.agentFlags("statistics", "Guard"));
        assertThat(guard.out()).contains(BATCHES * ROWS / 2 + " rows");
        StringBuilder said = new StringBuilder(guard.err());
        try (Stream<Path> logs = Files.find(arenaHome, 5, (file, kind) -> file.endsWith("stderr"))) {
            for (Path log : logs.toList()) {
                said.append(Files.readString(log));
            }
        }
        assertThat(said).contains("the Arrow allocator is Guard").doesNotContain("quiver: Guard: ", "quiver: leak");
    }

    private static Ran run(Path home, String executorFlags) throws Exception {
        Files.createSymbolicLink(home.resolve("jars"), Ran.ROOT.resolve("consumers/spark/target/jars"));
        Map<String, String> variables = Map.of(
                "SPARK_HOME", home.toString(),
                "SPARK_SCALA_VERSION", "2.13",
                "SPARK_LOCAL_IP", "127.0.0.1",
                "SPARK_LOCAL_HOSTNAME", "localhost");
        return Ran.in(
                home,
                variables,
                Ran.JAVA,
                QUICK_START.strip(),
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                "-Dspark.executor.extraJavaOptions=" + QUICK_START + executorFlags,
                "-cp",
                Ran.classPath("spark"),
                "dev.quiver.consumers.spark.ArrowJob",
                BATCHES,
                ROWS);
    }
}
