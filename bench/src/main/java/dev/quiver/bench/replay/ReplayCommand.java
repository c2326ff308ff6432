package dev.quiver.bench.replay;

import dev.quiver.bench.cli.AllocatorOptions;
import dev.quiver.bench.cli.BadInputException;
import dev.quiver.bench.cli.OutputOptions;
import dev.quiver.bench.runner.Contender;
import dev.quiver.bench.runner.Outcome;
import dev.quiver.bench.runner.Progress;
import dev.quiver.bench.runner.Rounds;
import dev.quiver.internal.Units;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.tracing.internal.file.TraceFormatException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code quiver replay}. */
@Command(name = "replay", description = "Replay a recorded trace under each allocator.")
public final class ReplayCommand implements Callable<Integer> {
    /** The fewest that give an interval of any use. */
    private static final int DEFAULT_FORKS = 3;

    // What all allocators together can play in about 20 s, the searches for their limits included.
    private static final long QUICK_EVENTS = 10_000_000;
    private static final long QUICK_BYTES = 16L << 30;

    @Parameters(paramLabel = "TRACE", description = "A file from: quiver run --trace record -- COMMAND")
    private Path trace;

    @Option(names = "--quick", description = "Finish in under 30 s: one run each, and only the start of a long trace.")
    private boolean quick;

    @Option(names = "--forks", paramLabel = "N", description = "Processes per allocator. Intervals are over these.")
    private @Nullable Integer forks;

    @Option(names = "--paced", description = "Keep the recorded pauses, in which pools return idle memory.")
    private boolean paced;

    @Mixin
    private AllocatorOptions allocators;

    @Mixin
    private OutputOptions output;

    @Override
    public Integer call() throws IOException, InterruptedException {
        int rounds = Objects.requireNonNullElse(forks, quick ? 1 : DEFAULT_FORKS);
        if (rounds < 1) {
            throw new BadInputException("--forks must be at least 1.");
        }
        output.protect(trace);
        List<Contender> contenders = allocators.chosenOrAll();
        TraceSummary whole = summary();
        TraceSummary played = quick
                ? TraceSummary.ofStart(trace, QUICK_EVENTS / contenders.size(), QUICK_BYTES / contenders.size())
                : whole;
        ReplayTrial trial = new ReplayTrial(trace, played, paced);
        long roomBytes = ProcFiles.availableBytes() - trial.heapBytes();
        if (played.peakLiveBytes() > roomBytes) {
            throw new BadInputException(trace + " has " + Units.formatBytes(played.peakLiveBytes())
                    + " live at its peak, and this machine has room for " + Units.formatBytes(Math.max(0, roomBytes))
                    + ". Replay it on one with more memory.");
        }
        if (whole.cutShort()) {
            Progress.say(trace + " was cut short. Reading it up to its last whole event.");
        }
        List<Outcome<Contender>> outcomes = Rounds.run(contenders, rounds, Contender::name, trial);
        output.emit(ReplayReport.of(trace, whole, played, outcomes));
        return outcomes.stream().anyMatch(outcome -> outcome.failure().isEmpty()) ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private TraceSummary summary() throws IOException {
        if (Files.exists(trace) && !Files.isRegularFile(trace)) {
            throw new BadInputException(
                    Files.isDirectory(trace)
                            ? trace + " is a folder, not a trace. Name a quiver-PID.qtrace file inside it."
                            : trace + " is a pipe or device, and a trace is read many times. Save it to a file first.");
        }
        try {
            TraceSummary summary = TraceSummary.of(trace);
            if (summary.events() == 0) {
                throw new BadInputException(trace + " holds no events: "
                        + (summary.cutShort()
                                ? "it was cut short before the first. Record it again."
                                : "the recorded program allocated nothing through Arrow."));
            }
            return summary;
        } catch (TraceFormatException e) {
            throw new BadInputException(String.valueOf(e.getMessage()));
        }
    }
}
