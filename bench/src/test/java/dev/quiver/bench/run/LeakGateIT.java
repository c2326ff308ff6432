package dev.quiver.bench.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.bench.Cli;
import dev.quiver.bench.measure.Forks;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class LeakGateIT {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "Arena; leak; 1; fails --fail-on-leak. leak: 64 bytes open at exit",
                "Netty; built; 1; Endings.main(Endings.java",
                "Guard; overrun; 1; fails --fail-on-leak. Guard: a write",
                "Guard; hook; 0; Guard statistics",
                "Arena; fails; 42; Arena statistics",
                "Arena; halt; 0; was killed or halted"
            })
    void theStatusIsOneForALeakOrAFindingAndOtherwiseTheCommands(
            String allocator, String ending, int status, String said) throws Exception {
        Cli result = run(List.of("--allocator", allocator, "--fail-on-leak"), java(ending));

        assertThat(result.exitCode()).as(result.err()).isEqualTo(status);
        assertThat(result.err()).contains(said);
        assertThat(result.err().contains("leak:") || result.err().contains("Guard:"))
                .isEqualTo(status == 1);
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aJvmIsCheckedThoughTheCommandHidesItsOutputAndStatusAndNamesItsOwnAllocator() throws Exception {
        List<String> command = new ArrayList<>(List.of("sh", "-c", "\"$@\" 2>/dev/null; true", "sh"));
        command.addAll(java("leak", "-Darrow.allocation.manager.type=Unsafe"));

        Cli result = run(List.of("--fail-on-leak"), command);

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.err()).contains("Endings.main(Endings.java");
    }

    @Test
    void aCommandWithoutArrowIsSaidToBeUnchecked() throws Exception {
        Cli result = run(List.of("--fail-on-leak"), List.of("true"));

        assertThat(result.exitCode()).isZero();
        assertThat(result.err()).contains("nothing was checked");
    }

    @Test
    void aLeakFromABuiltAllocatorIsNotCalledNone() throws Exception {
        assertThat(run(List.of("--trace", "leaks"), java("built")).err())
                .contains("leak: 64 bytes")
                .doesNotContain("no leaks");
    }

    @Test
    void manyRootsThatLeakLeaveAFewReports() throws Exception {
        run(List.of("--trace", "leaks"), java("roots"));

        assertThat(folder.toFile().listFiles()).hasSize(3).allMatch(file -> file.length() > 0);
    }

    private static List<String> java(String ending, String... flags) {
        return Forks.java(List.of(flags), Endings.class, List.of(ending));
    }

    private Cli run(List<String> options, List<String> command) throws Exception {
        Object[] args = Stream.of(List.of("run"), options, List.of("--"), command)
                .flatMap(List::stream)
                .toArray();
        ProcessBuilder run = Cli.jarProcess(args).directory(folder.toFile());
        run.environment().put("TMPDIR", folder.toString());
        return Cli.of(run);
    }
}
