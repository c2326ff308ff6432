package dev.quiver.bench.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.bench.Cli;
import dev.quiver.fixtures.Processes;
import java.io.File;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Traces a program that knows nothing of Quiver, from the packaged jar. */
class RunTraceIT {
    @TempDir
    Path folder;

    static final class Program {
        public static void main(String[] args) {
            BufferAllocator root = new RootAllocator(4096);
            root.buffer(1024).close();
            try {
                root.buffer(8192).close();
            } catch (OutOfMemoryException e) {
                leak(root.newChildAllocator("scan", 0, 4096));
            }
            root.close();
        }

        private static void leak(BufferAllocator allocator) {
            allocator.buffer(2048);
        }
    }

    @Test
    void everyTracerWorksUnderTheAgentOnArrowsOwnManager() throws Exception {
        String java = Processes.tool("java");
        // Arrow and the program alone, so that the tracers come from the agent.
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> Path.of(entry)
                        .getFileName()
                        .toString()
                        .matches("test-classes|(arrow-memory-(core|unsafe)|slf4j)-.*"))
                .collect(Collectors.joining(File.pathSeparator));

        Cli cli = Cli.of(Cli.jarProcess(
                        "run",
                        "--allocator=Unsafe",
                        "--trace=stacks,leaks,profile,record",
                        "--",
                        java,
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        classPath,
                        Program.class.getName())
                .directory(folder.toFile()));

        assertThat(cli.exitCode()).as(cli.err()).isEqualTo(1);
        assertThat(cli.err())
                .containsSubsequence(
                        "allocation 1: 1024 bytes",
                        "failed to allocate 8192 bytes",
                        "(2048 bytes) open as a root allocator closes",
                        "owned by allocator \"scan\"\n    at " + Program.class.getName() + ".leak(RunTraceIT.java",
                        "Memory leaked: (2048)",
                        "recorded 3 events")
                .doesNotContain("open at exit", "no leaks");
        assertThat(folder).isDirectoryContaining("glob:**-profile.html").isDirectoryContaining("glob:**.qtrace");
    }
}
