package dev.quiver.bench.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.bench.Cli;
import dev.quiver.bench.Outside;
import dev.quiver.bench.job.replay.ReplayTrial;
import dev.quiver.bench.job.replay.TraceSummary;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.measure.Outcome;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.report.Text;
import dev.quiver.tracing.internal.file.TraceWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Gives the last line of advice to a shell, and then runs a program that knows nothing of Quiver. */
@EnabledOnOs(OS.LINUX)
class PasteIT {
    private static final List<String> PROGRAM =
            Forks.java(List.of("-XX:TieredStopAtLevel=1"), Allocating.class, List.of());

    @TempDir
    Path folder;

    @Test
    void theLineSwitchesTheNextProgramAndGivesItALimit() throws Exception {
        Cli run =
                shell(last(Paste.lines("Arena:pages=small", "64m", List.of(), List.of())) + "\n" + Text.shell(PROGRAM));

        assertThat(run.exitCode()).as(run.err()).isZero();
        assertThat(run.err()).contains("the Arrow allocator is Arena", "quiver.pages=small", "quiver.limit=64m");
    }

    @Test
    void aKnownProgramIsPartOfTheLine() throws Exception {
        Cli run = shell(last(Paste.lines("Arena", Paste.NETTYS_CAP, List.of(), PROGRAM)));

        assertThat(run.out()).contains("own output");
        assertThat(run.err()).contains("the Arrow allocator is Arena", "quiver.limit=jvm");
    }

    @Test
    void aTunedPeerGetsItsVariablesAndNoLimitThatItWouldIgnore() throws Exception {
        Outside.require(Contender.of("glibcTuned").missing().isEmpty(), "glibc");
        List<String> lines = Paste.lines("glibcTuned", Paste.NETTYS_CAP, List.of(), List.of());
        Cli run = shell(last(lines) + "\necho \"$GLIBC_TUNABLES\"; " + Text.shell(PROGRAM));

        assertThat(lines.get(0)).contains("arrow-memory-unsafe");
        assertThat(run.out()).contains("glibc.malloc.hugetlb=1");
        assertThat(run.err()).contains("the Arrow allocator is Unsafe").doesNotContain("ignores");
    }

    @Test
    void replaysAdviceForDirectLiftsTheJvmsOwnCap() throws Exception {
        Path trace = folder.resolve("a.qtrace");
        try (TraceWriter writer = new TraceWriter(Files.newOutputStream(trace))) {
            writer.free(1, 1, writer.allocate(1, 0, 32 << 20));
        }
        TraceSummary summary = TraceSummary.of(trace);
        Outcome<Contender> direct = new Outcome<>(
                Contender.of("Direct"),
                List.of(new ReplayTrial(trace, summary, false).run(Contender.of("Direct"))),
                Optional.empty());
        List<String> advice = ReplayReport.of(trace, summary, summary, List.of(direct), new Rounds())
                .conclusion();

        Cli run = shell(last(advice) + "\n" + Text.shell(Forks.java(List.of("-Xmx16m"), Allocating.class, List.of())));

        assertThat(advice.get(0)).contains("fits these events in 32m; 64m leaves room", "imports or maps");
        assertThat(run.exitCode()).as(run.err()).isZero();
        assertThat(run.err()).contains("the Arrow allocator is Direct");
    }

    private static String last(List<String> lines) {
        return lines.get(lines.size() - 1);
    }

    private Cli shell(String script) throws Exception {
        return Cli.of(new ProcessBuilder("sh", "-c", script).directory(folder.toFile()));
    }
}
