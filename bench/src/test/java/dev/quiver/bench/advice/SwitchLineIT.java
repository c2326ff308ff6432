package dev.quiver.bench.advice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.bench.Cli;
import dev.quiver.bench.Outside;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.report.Text;
import dev.quiver.bench.users.Allocating;
import dev.quiver.internal.diagnostics.Words;
import dev.quiver.internal.settings.Settings;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Gives the last line of advice to a shell, and then runs a program that knows nothing of Quiver. */
@EnabledOnOs(OS.LINUX)
class SwitchLineIT {
    private static final List<String> PROGRAM =
            Forks.java(List.of("-XX:TieredStopAtLevel=1"), Allocating.class, List.of());

    @TempDir
    Path folder;

    @Test
    void theLineSwitchesTheNextProgramAndGivesItALimit() throws Exception {
        Cli run = shell(last(SwitchLine.lines(Contender.of("Arena:pages=small:limit=64m"), List.of(), List.of())) + "\n"
                + Text.shell(PROGRAM));

        assertThat(run.exitCode()).as(run.err()).isZero();
        assertThat(run.err()).contains("the Arrow allocator is Arena", "quiver.pages=small", "quiver.limit=64m");
    }

    @Test
    void aKnownProgramIsPartOfTheLine() throws Exception {
        Cli run = shell(last(SwitchLine.lines(Contender.of("Arena").capped(), List.of(), PROGRAM)));

        assertThat(run.out()).contains("own output");
        assertThat(run.err()).contains("the Arrow allocator is Arena", "quiver.limit=jvm");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a\tb", "a\nb 'c' \\n %s $HOME", "\r\n\t\"1", "-n\033[2J"})
    void aWordThatCannotBePrintedReachesTheProgramWhole(String word) throws Exception {
        String line = Text.shell(List.of("printf", "%s", word));
        assertThat(Words.printable(line)).isEqualTo(line);
        assertThat(shell(line).out()).isEqualTo(word);
    }

    @Test
    void aTunedPeerGetsArenasIdleTimeOrTheOneThatItsRowGives() {
        assertThat(Contender.of("jemallocTuned").variables().get("MALLOC_CONF"))
                .contains("dirty_decay_ms:" + Settings.DEFAULTS.idle().toMillis() + ",muzzy_decay_ms:0");
        assertThat(Contender.of("mimallocTuned:idle=1s").bare().variables())
                .containsEntry("MIMALLOC_PURGE_DELAY", "1000");
        assertThat(Contender.of("mimallocTuned").coldFor(1 << 20).variables())
                .containsEntry("MIMALLOC_RESERVE_OS_MEMORY", "1048576KiB");
        assertThat(Contender.of("jemallocTuned:idle=1s:rounding=exact").spec()).isEqualTo("Unsafe:rounding=exact");
    }

    @Test
    void aTunedPeerGetsItsVariablesAndNoLimitThatItWouldIgnore() throws Exception {
        Outside.require(Contender.of("glibcTuned").missing().isEmpty(), "glibc");
        List<String> lines = SwitchLine.lines(Contender.of("glibcTuned").capped(), List.of(), List.of());
        Cli run = shell(last(lines) + "\necho \"$GLIBC_TUNABLES\"; " + Text.shell(PROGRAM));

        assertThat(lines.get(0)).contains("arrow-memory-unsafe");
        assertThat(run.out()).contains("glibc.malloc.hugetlb=1");
        assertThat(run.err()).contains("the Arrow allocator is Unsafe").doesNotContain("ignores");
    }

    private static String last(List<String> lines) {
        return lines.get(lines.size() - 1);
    }

    private Cli shell(String script) throws Exception {
        return Cli.of(new ProcessBuilder("sh", "-c", script).directory(folder.toFile()));
    }
}
