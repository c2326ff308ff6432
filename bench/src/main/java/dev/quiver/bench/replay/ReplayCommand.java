package dev.quiver.bench.replay;

import dev.quiver.bench.cli.MeasureCommand;
import dev.quiver.bench.job.batch.JobForks;
import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.JmhTrial;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Progress;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.replay.pattern.Patterns;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Report;
import dev.quiver.tracing.internal.file.TraceFormatException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code quiver replay}. */
@Command(
        name = "replay",
        description = "Replay a recorded trace or a built-in pattern under each allocator.",
        footer = "With --quick: one run each, and only the start of a long trace.",
        modelTransformer = ReplayCommand.Flags.class)
public final class ReplayCommand extends MeasureCommand {
    private static final Knob<String> PATTERN = Patterns.knob("--pattern")
            .help("In place of a trace: all, or any of " + String.join(", ", Patterns.names()) + ".");
    private static final Knob<Integer> COPIES = Knob.count("--copies", 1, JmhTrial.MOST_THREADS)
            .help("Play this many copies at once, on one allocator (default: 1).");
    private static final Knob<Duration> REST =
            Knob.time("--rest").help("The wait before the size once idle (default: 10s).");

    /** The fewest that give an interval of any use. */
    private static final int DEFAULT_FORKS = 3;

    // What all allocators together can play in about 20 s, the searches for their limits included.
    private static final long QUICK_EVENTS = 10_000_000;
    private static final long QUICK_BYTES = 16L << 30;

    // What a browser draws at once, and what it opens as one page.
    private static final long MOST_BLOCKS_IN_VIEW = 1_000_000;
    private static final long MOST_BLOCKS_IN_PAGE = 8_000_000;

    @Parameters(paramLabel = "TRACE", arity = "0..1", description = "A file from: quiver run --trace record -- COMMAND")
    private @Nullable Path trace;

    @Option(names = "--paced", description = "Keep the recorded pauses, in which pools return idle memory.")
    private boolean paced;

    @Option(names = "--concurrent", description = "Run the threads side by side, so that they contend.")
    private boolean concurrent;

    @Override
    protected Report.Builder measure(Request request, Rounds rounds) throws IOException, InterruptedException {
        if (request.has(PATTERN) == (trace != null)) {
            throw new BadInputException("replay takes a TRACE or --pattern, and not both. The patterns are "
                    + String.join(", ", Patterns.names()) + ".");
        }
        int forks = request.one(Effort.FORKS).orElse(request.choose(DEFAULT_FORKS, 1));
        List<Contender> contenders = request.contenders(Contender.names());
        Plan.Manner manner = new Plan.Manner(request.one(COPIES).orElse(1), concurrent, paced);
        Duration rest = request.one(REST).orElse(JobForks.REST);
        List<Plan> plans = new ArrayList<>();
        for (String name : Patterns.expand(request.list(PATTERN, List.of()))) {
            plans.add(Plan.ofPattern(name, manner).requireRoom());
        }
        TraceSummary whole = trace == null ? plans.get(0).played() : summary(trace);
        if (trace != null) {
            int shares = contenders.size() * manner.copies();
            plans.add(new Plan(
                            "",
                            trace.toFile(),
                            request.quick()
                                    ? TraceSummary.ofStart(trace, QUICK_EVENTS / shares + 1, QUICK_BYTES / shares)
                                    : whole,
                            manner)
                    .requireRoom());
        }
        if (whole.cutShort()) {
            Progress.say(trace + " was cut short. Reading it up to its last whole event.");
        }
        long blocks = output.writesPage() ? heapBlocks(plans, contenders.size()) : 0;
        ReplayFork.Survey survey = new ReplayFork.Survey(
                rest,
                blocks,
                Files.createTempFile(Cleanup.folder(), "turn-", "").toFile());
        return new ReplayReport(plans, whole, Replay.measure(plans, contenders, forks, survey, rounds))
                .build(survey, rounds.load());
    }

    static final class Flags implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec command) {
            return add(command, List.of(PATTERN, COPIES, REST, Effort.FORKS));
        }
    }

    /** The most for each row that lets all of them fit the page. */
    private static long heapBlocks(List<Plan> plans, int allocators) {
        return LongStream.iterate(MOST_BLOCKS_IN_VIEW, most -> most * 3 / 4)
                .filter(most -> allocators
                                * plans.stream()
                                        .mapToLong(plan -> Math.min(
                                                most,
                                                plan.played().allocations()
                                                        * plan.manner().copies()))
                                        .sum()
                        <= MOST_BLOCKS_IN_PAGE)
                .findFirst()
                .orElseThrow();
    }

    private static TraceSummary summary(Path trace) throws IOException {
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
