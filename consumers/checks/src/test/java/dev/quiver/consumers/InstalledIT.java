package dev.quiver.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Quiver as its users get it, away from the checkout. */
class InstalledIT {
    @TempDir
    Path folder;

    @Test
    void theJarAloneComparesAndRuns() throws Exception {
        Path away = Files.createDirectory(folder.resolve("another folder"));
        Path jar = Files.copy(Ran.ROOT.resolve("bench/target/quiver.jar"), away.resolve("quiver.jar"));
        Map<String, String> home = Map.of("XDG_CACHE_HOME", away.toString());

        Ran compare = Ran.in(
                folder, home, Ran.JAVA, "-jar", jar, "compare", "--quick", "--allocators=Netty,Arena", "--format=json");
        assertThat(Pattern.compile("\"gbps\"\\s*:\\s*\\d")
                        .matcher(compare.out())
                        .results())
                .hasSize(2);

        String main = "dev.quiver.consumers.flight.NativeRoundTrip";
        Ran run = Ran.in(
                folder,
                home,
                Ran.JAVA,
                "-jar",
                jar,
                "run",
                "--",
                Ran.JAVA,
                "-cp",
                Ran.classPath("flight"),
                main,
                2,
                1000);
        assertThat(run.out()).startsWith("C data: 2000 rows");
        Ran.assertArenaServedWithoutLeak(run.err(), 1, 2);
    }
}
