package dev.quiver.bench.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.bench.Cli;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class RunIT {
    @TempDir
    Path folder;

    @Test
    void keepsArgumentsInputAndExitCode() throws Exception {
        Path input = Files.writeString(folder.resolve("input"), "from stdin");
        String script = "printf '[%s]' \"$@\"; cat; exit 42";
        ProcessBuilder run =
                run("--", "sh", "-c", script, "sh", "a b", "", "@" + input, "--help", "--", "$HOME", "\"q\"");
        assertThat(Cli.of(run.redirectInput(input.toFile())))
                .isEqualTo(new Cli(42, "[a b][][@" + input + "][--help][--][$HOME][\"q\"]from stdin", ""));
    }

    @Test
    void keepsBytesThatTheLocaleCannotDecodeAndExtraOpenFiles() throws Exception {
        ProcessBuilder run = run("sh", "-c", "printf %s \"$1\"; cat <&7", "sh");
        run.command().addAll(0, List.of("sh", "-c", "echo ! | \"$@\" \"$(printf 'caf\\303\\251')\" 7<&0", "sh"));
        run.environment().put("LC_ALL", "C");
        assertThat(Cli.of(run).out()).isEqualTo("caf\u00e9!\n");
    }

    @Test
    void signalsReachTheCommandItself() throws Exception {
        String script = "for s in USR1 USR2; do trap \"echo $s\" $s; done; trap 'exit 7' TERM;"
                + " echo $$; while :; do sleep 0.05; done";
        Process run = run("--", "sh", "-c", script).start();
        try (BufferedReader out = run.inputReader(UTF_8)) {
            assertThat(out.readLine()).isEqualTo(Long.toString(run.pid()));
            for (String signal : List.of("USR1", "USR2")) {
                Cli.of(new ProcessBuilder("sh", "-c", "kill -" + signal + " " + run.pid()));
                assertThat(out.readLine()).isEqualTo(signal);
            }
            run.toHandle().destroy();
            assertThat(run.waitFor()).isEqualTo(7);
        } finally {
            run.destroyForcibly();
        }
    }

    @Test
    void printsStatisticsAndKeepsTheUsersOwnJvmOptions() throws Exception {
        List<Object> args = new ArrayList<>(List.of("--allocator", "mmap:fill=zero", "--trace", "stacks", "--"));
        args.addAll(LauncherIT.sleeper(1000));
        ProcessBuilder run = run(args.toArray());
        run.environment().put("JAVA_TOOL_OPTIONS", "-Dgreeting='good day'");
        Cli result = Cli.of(run);
        assertThat(result.exitCode()).as(result.err()).isZero();
        assertThat(result.out()).isEqualTo("good day\n");
        assertThat(result.err())
                .contains("the Arrow allocator is Mmap (quiver.fill=zero, quiver.trace=stacks)", "Sleeper.main")
                .containsPattern("Mmap statistics of process \\d+: 1 allocations .*live 0 B");
    }

    @Test
    void withoutTheCLibraryTheCommandRunsAsAChild() throws Exception {
        ProcessBuilder run = run("--", "sh", "-c", "echo $PPID \"$JAVA_TOOL_OPTIONS\"; exit 42");
        run.command().addAll(1, List.of("-Djna.nounpack=true", "-Djna.nosys=true"));
        Cli result = Cli.of(run);
        assertThat(result.exitCode()).as(result.err()).isEqualTo(42);
        assertThat(result.out())
                .contains("-javaagent:", "type=Arena")
                .doesNotStartWith(ProcessHandle.current().pid() + " ");
    }

    @ParameterizedTest
    @CsvSource({
        "--allocator=Arenna, true, Unknown allocator 'Arenna'",
        "--allocator=Arena:limit=lots, true, lots",
        "--trace=leeks, true, leeks",
        "--trace=leaks, no-such-program, Cannot run 'no-such-program'"
    })
    void badUsageGetsOneLine(String option, String program, String message) throws Exception {
        Cli result = Cli.of(run(option, "--", program));
        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.err()).contains(message).hasLineCount(1);
    }

    private ProcessBuilder run(Object... args) {
        List<Object> all = new ArrayList<>(List.of("run"));
        all.addAll(List.of(args));
        ProcessBuilder run = Cli.jarProcess(all.toArray()).directory(folder.toFile());
        run.environment()
                .put("XDG_CACHE_HOME", folder.resolve("it's a \"cache\"").toString());
        return run;
    }
}
