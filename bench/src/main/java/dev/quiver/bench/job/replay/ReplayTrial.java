package dev.quiver.bench.job.replay;

import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.measure.Sample;
import dev.quiver.bench.measure.TrialException;
import dev.quiver.internal.os.ProcFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Runs one {@link ReplayFork} . */
public final class ReplayTrial implements Rounds.Trial<Contender> {
    /** The trace is streamed, so the heap need not grow with its length. */
    private static final long BASE_HEAP_BYTES = 96 << 20;

    /** Arrow's and the allocator's objects for one open buffer, with room for the collector. */
    private static final long HEAP_BYTES_PER_BUFFER = 768;

    private final Path trace;
    private final TraceSummary played;
    private final boolean paced;
    private final Set<Contender> searched = new HashSet<>();

    public ReplayTrial(Path trace, TraceSummary played, boolean paced) {
        this.trace = trace;
        this.played = played;
        this.paced = paced;
    }

    public long heapBytes() {
        return BASE_HEAP_BYTES + HEAP_BYTES_PER_BUFFER * played.peakOpenBuffers();
    }

    @Override
    public Sample run(Contender contender) throws TrialException, IOException, InterruptedException {
        List<String> args = Stream.of(trace, played.events(), paced, contender.name(), searched.add(contender))
                .map(Object::toString)
                .toList();
        long heapMib = heapBytes() >> 20;
        // The heap is touched beforehand, so that faults and resident growth are the allocator's.
        List<String> flags = new ArrayList<>(
                List.of("-Xms" + heapMib + "m", "-Xmx" + heapMib + "m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC"));
        // Left alone, the JVM would cap direct memory at the small heap's size.
        flags.add("-XX:MaxDirectMemorySize=" + ProcFiles.availableBytes());
        return Forks.run(contender, List.of(), flags, ReplayFork.class, args);
    }
}
