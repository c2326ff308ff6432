package dev.quiver.tracing;

import static dev.quiver.tracing.Fixtures.MIB;
import static dev.quiver.tracing.Fixtures.onlyFile;
import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.Quiver;
import dev.quiver.fixtures.Processes;
import dev.quiver.tracing.internal.file.TraceReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What happens as a JVM ends, under {@code Quiver.install()}. */
class InstalledTest {
    @TempDir
    Path folder;

    /** Allocates and frees 2,000 buffers, and then ends as its argument says. */
    static final class Program {
        public static void main(String[] args) throws InterruptedException {
            Quiver.install();
            BufferAllocator root = new RootAllocator();
            for (int i = 0; i < 2000; i++) {
                root.buffer(64).close();
            }
            switch (args[0]) {
                case "leak" -> root.buffer(MIB);
                case "crash" -> Runtime.getRuntime().halt(0);
                default -> root.close();
            }
            System.out.println("finished");
        }
    }

    @Test
    void everyTracerReportsAtExit() throws Exception {
        String output = run(List.of(), "leak", "-Dquiver.trace=stacks,leaks,profile,record", "-Dquiver.trace.min=1k");

        assertThat(output)
                .containsSubsequence("allocation 2001: 1048576 bytes", "finished", "(1048576 bytes) open at exit")
                .containsSubsequence("summary: 2,001 allocations", "open at exit", "Program.main(InstalledTest.java")
                .contains("recorded 4,001 events");
        assertThat(Files.readString(onlyFile(folder, "-live.collapsed"))).endsWith(" 1048576\n");
    }

    @Test
    void arrowsDebugModeSeesNoLeakInATracedBuffer() throws Exception {
        assertThat(run(List.of(), "close", "-Dquiver.trace=leaks,record", "-Darrow.memory.debug.allocator=true"))
                .contains("finished", "no leaks");
    }

    @Test
    void aCrashLeavesATraceThatOpens() throws Exception {
        run(List.of(), "crash", "-Dquiver.trace=record");

        assertThat(eventsInCutTrace()).isBetween(2500, 4000);
    }

    /** A limit on the size of files fails a write just as a full disk does. */
    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aFullDiskStopsTheRecordingAndNotTheProgram() throws Exception {
        String output = run(List.of("sh", "-c", "ulimit -f 4; exec \"$@\"", "sh"), "close", "-Dquiver.trace=record");

        assertThat(output).containsOnlyOnce("recording stopped").contains("finished");
        assertThat(eventsInCutTrace()).isBetween(300, 1400);
    }

    private int eventsInCutTrace() throws IOException {
        try (TraceReader reader = TraceReader.open(onlyFile(folder, ".qtrace"))) {
            int events = 0;
            while (reader.next()) {
                events++;
            }
            assertThat(reader.wasCutShort()).isTrue();
            return events;
        }
    }

    private String run(List<String> launcher, String ending, String... flags) throws Exception {
        ProcessBuilder java = Processes.java(
                Processes.ARROW_FLAGS,
                "-XX:-UsePerfData",
                "-Darrow.allocation.manager.type=Unsafe",
                "-Dquiver.trace.dir=" + folder,
                flags,
                "-cp",
                Processes.CLASS_PATH,
                Program.class.getName(),
                ending);
        return Processes.output(Processes.command(launcher, java.command()));
    }
}
