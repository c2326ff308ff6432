package dev.quiver.bench.read;

import dev.quiver.bench.runner.Cleanup;
import dev.quiver.bench.runner.Effort;
import dev.quiver.bench.runner.JmhRunner;
import dev.quiver.bench.runner.Job;
import dev.quiver.internal.Allocators;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Half of a short fork's time goes on loading JMH, Arrow and Jackson. One untimed fork saves those classes for the
 * rest. Where the JVM cannot do that, there is no archive and the forks only start more slowly.
 */
public final class ClassArchive {
    /** The archive takes about as long to make as it saves in this many forks. */
    private static final int BREAK_EVEN_FORKS = 6;

    private static final Effort ONE_BATCH = new Effort(1, Duration.ZERO, 1, Duration.ofMillis(1));

    private ClassArchive() {}

    public static void prepare(int forksToCome) throws IOException, InterruptedException {
        if (forksToCome > BREAK_EVEN_FORKS && !Files.exists(file())) {
            Path small = Generator.primer(Workload.DEFAULT);
            Job job = Job.of(ReadBenchmark.class, "read")
                    .allocator(Allocators.NETTY)
                    .param("file", small)
                    .param("primer", small)
                    .param("recycle", 1)
                    .jvmFlags("-XX:ArchiveClassesAtExit=" + file(), "-XX:TieredStopAtLevel=1")
                    .label("saving classes for the forks");
            JmhRunner.run(List.of(job), ONE_BATCH);
        }
    }

    static String[] flags() throws IOException {
        return Files.exists(file()) ? new String[] {"-XX:SharedArchiveFile=" + file()} : new String[0];
    }

    private static Path file() throws IOException {
        return Cleanup.folder().resolve("classes.jsa");
    }
}
