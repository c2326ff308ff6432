package dev.quiver.bench.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.quiver.bench.runner.Contender;
import dev.quiver.bench.runner.Forks;
import dev.quiver.bench.runner.Progress;
import dev.quiver.bench.runner.Rounds;
import dev.quiver.bench.runner.Sample;
import dev.quiver.bench.runner.TrialException;
import dev.quiver.internal.os.ProcFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Runs one {@link ReplayFork} and reads its answers. */
final class ReplayTrial implements Rounds.Trial<Contender> {
    /** The trace is streamed, so the heap need not grow with its length. */
    private static final long BASE_HEAP_BYTES = 96 << 20;

    /** Arrow's and the allocator's objects for one open buffer, with room for the collector. */
    private static final long HEAP_BYTES_PER_BUFFER = 768;

    private final Path trace;
    private final TraceSummary played;
    private final boolean paced;
    private final Set<Contender> searched = new HashSet<>();
    private final Set<String> notices = new HashSet<>();

    ReplayTrial(Path trace, TraceSummary played, boolean paced) {
        this.trace = trace;
        this.played = played;
        this.paced = paced;
    }

    long heapBytes() {
        return BASE_HEAP_BYTES + HEAP_BYTES_PER_BUFFER * played.peakOpenBuffers();
    }

    @Override
    public Sample run(Contender contender) throws TrialException, IOException, InterruptedException {
        List<String> args = List.of(
                trace.toString(),
                String.valueOf(played.events()),
                String.valueOf(paced),
                contender.name(),
                String.valueOf(searched.add(contender)));
        ProcessBuilder builder = Forks.java(flags(contender), ReplayFork.class, args);
        contender.preload().ifPresent(library -> builder.environment().put("LD_PRELOAD", library.toString()));
        Process fork = builder.redirectErrorStream(true).start();
        List<String> lines =
                new String(fork.getInputStream().readAllBytes(), UTF_8).lines().toList();
        int exitCode = fork.waitFor();
        lines.stream()
                .filter(line -> line.startsWith("quiver: ") && notices.add(line))
                .forEach(Progress::say);
        Optional<String> error = answer(lines, ReplayFork.ERROR);
        if (error.isPresent() || exitCode != 0) {
            throw new TrialException(error.orElse("the fork ended with exit code " + exitCode
                    + lines.stream().findFirst().map(line -> ": " + line).orElse("")));
        }
        Sample sample = new Sample();
        for (String metric : List.of(
                ReplayFork.NANOS,
                ReplayFork.FAULTS,
                ReplayFork.PEAK_HELD,
                ReplayFork.RESIDENT_GROWTH,
                ReplayFork.LIMIT)) {
            answer(lines, metric).ifPresent(value -> sample.add(metric, Double.parseDouble(value)));
        }
        for (String fact : List.of(ReplayFork.CHECKSUM, ReplayFork.HELD_TIMELINE)) {
            answer(lines, fact).ifPresent(value -> sample.fact(fact, value));
        }
        return sample;
    }

    /** The heap is touched beforehand, so that faults and resident growth are the allocator's. */
    private List<String> flags(Contender contender) {
        long heapMib = heapBytes() >> 20;
        List<String> flags = new ArrayList<>(contender.jvmFlags());
        flags.addAll(
                List.of("-Xms" + heapMib + "m", "-Xmx" + heapMib + "m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC"));
        // Left alone, the JVM would cap direct memory at the small heap's size.
        flags.add("-XX:MaxDirectMemorySize=" + ProcFiles.availableBytes());
        return flags;
    }

    private static Optional<String> answer(List<String> lines, String name) {
        String prefix = "@" + name + " ";
        return lines.stream()
                .filter(line -> line.startsWith(prefix))
                .map(line -> line.substring(prefix.length()))
                .findFirst();
    }
}
