package dev.quiver.bench.attach;

import dev.quiver.bench.cli.OutputOptions;
import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.report.Report;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code quiver attach}. */
@Command(name = "attach", description = "Show where the memory of a running JVM is, and which lines make it grow.")
public final class AttachCommand implements Callable<Integer> {

    @Parameters(paramLabel = "PID", description = "A JVM of yours that uses Arrow, with or without Quiver.")
    private long pid;

    @Option(names = "--native", description = "Also name the lines whose malloc memory grows. It loads async-profiler.")
    private boolean followsMalloc;

    @Mixin
    private WatchTime time;

    @Mixin
    private OutputOptions output;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Duration watch = time.get();
        Target target = new Target(pid);
        target.checkVersion();
        HeapCheck.check(target);
        output.emit(
                followsMalloc
                        ? withMalloc(target, watch)
                        : new AttachReport(WatchResult.of(target, watch, () -> time.announce(pid)), null).of(pid));
        return ExitCode.OK;
    }

    private Report withMalloc(Target target, Duration watch) throws IOException, InterruptedException {
        Cleanup.expectResults();
        try (SharedFolder folder = new SharedFolder(target);
                MallocLog log = new MallocLog(folder.here)) {
            Profiler profiler = Profiler.start(target, folder, MallocLog.OPTIONS, MallocLog.FILE, watch);
            WatchResult seen;
            try {
                seen = WatchResult.of(target, watch, () -> time.announce(pid));
            } finally {
                if (target.isAlive()) {
                    profiler.stop("jfr", "stopped");
                }
            }
            return new AttachReport(seen, log.rows()).of(pid);
        }
    }
}
