package dev.quiver.bench.program;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.bench.Cli;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Launcher;
import dev.quiver.fixtures.Processes;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

public class LauncherIT {
    private final Launcher launcher = new Launcher(Cli.ROOT.resolve("agent/target/quiver-agent.jar"), Map.of());

    @TempDir
    Path folder;

    public static List<String> sleeper(long bytes) {
        return List.of(
                Processes.tool("java"),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Sleeper.class.getName(),
                Long.toString(bytes));
    }

    @ParameterizedTest
    @CsvSource({"NettyTuned, 1000, Netty, true", "Unsafe, 1000, Unsafe, true", "Unsafe, 0, Unsafe, false"})
    void aJvmReportsWhetherItAllocated(String name, long bytes, String inForce, boolean allocated) throws Exception {
        Path reports = folder.resolve("my reports");
        Cli result = Cli.of(launcher.reporting(sleeper(bytes), Contender.of(name), reports));
        assertThat(result.exitCode()).as(result.err()).isZero();
        assertThat(JvmReport.readAll(reports)).singleElement().satisfies(jvm -> {
            assertThat(jvm.allocators()).containsExactly(inForce);
            assertThat(jvm.allocated()).isEqualTo(allocated);
        });
    }

    @Test
    void aKilledJvmHasReportedAlready() throws Exception {
        Process program =
                launcher.reporting(sleeper(1000), Contender.of("Arena"), folder).start();
        try {
            assertThat(program.inputReader(UTF_8).readLine()).isNotNull();
        } finally {
            program.toHandle().destroyForcibly();
            program.waitFor();
        }
        assertThat(JvmReport.readAll(folder)).singleElement().matches(JvmReport::allocated);
    }
}
