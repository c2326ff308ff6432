package dev.quiver.bench.run;

import dev.quiver.bench.attach.MallocLog;
import dev.quiver.bench.attach.Profiler;
import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.measure.Progress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/** What {@code run} says once its command has ended, from the files that the command's JVMs leave in a folder. */
final class ExitSummary implements AutoCloseable {
    private final Path folder = Files.createTempDirectory(Cleanup.parent(), "quiver-");
    private final @Nullable LeakGate gate;
    private final @Nullable MallocLog mallocs;

    ExitSummary(boolean failOnLeak, boolean followsMalloc) throws IOException {
        gate = failOnLeak ? new LeakGate(Files.createDirectory(folder.resolve("verdicts"))) : null;
        mallocs = followsMalloc ? new MallocLog(folder) : null;
    }

    /** Those that each JVM is to get. */
    List<String> flags() throws IOException {
        List<String> flags = new ArrayList<>();
        if (gate != null) {
            flags.add(gate.flag());
        }
        if (mallocs != null) {
            flags.add(Profiler.flag(MallocLog.OPTIONS, folder.resolve(MallocLog.FILE)));
        }
        return flags;
    }

    /** Returns the status to exit with. It closes this, since after a signal nothing else will. */
    int judge(int status) {
        try (ExitSummary closing = this) {
            int verdict = closing.gate != null && closing.gate.hasFailed() ? 1 : status;
            if (mallocs != null) {
                mallocs.summary().forEach(line -> Progress.say("quiver: " + line));
            }
            return verdict;
        } catch (IOException | UncheckedIOException e) {
            Progress.say("quiver: what the command's JVMs found cannot be read (" + e + ").");
            return 1;
        }
    }

    @Override
    public void close() throws IOException {
        if (mallocs != null) {
            mallocs.close();
        }
        if (Files.exists(folder)) {
            PathUtils.deleteDirectory(folder);
        }
    }
}
