package dev.quiver.bench.study.stall;

import dev.quiver.QuiverAllocator;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Facts;
import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.measure.Sample;
import dev.quiver.bench.measure.TrialException;
import java.io.IOException;
import java.util.List;

/** One kind of wait, measured in a JVM of its own. */
public enum Stall {
    SMALL_ALLOCATION("small allocation beside a 1 GiB cycle, p99.9"),
    AMID_TRIMS("small allocation beside a 1 GiB cycle that trims, p99.9"),
    THREAD_START("thread start beside a 1 GiB cycle that trims, p99"),
    VIRTUAL_THREADS("longest allocation among 2,000 virtual threads");

    public static final String NANOS = "nanos";

    /** The most that any of them needs. */
    public static final long MOST_BYTES = 2 * Neighbour.CYCLED_BYTES;

    private static final int FIRST_JDK_WITH_VIRTUAL_THREADS = 21;

    /** A heap that is touched at the start adds no faults of its own. */
    private static final List<String> HEAP = List.of("-Xms256m", "-Xmn128m", "-XX:+AlwaysPreTouch");

    public final String description;

    Stall(String description) {
        this.description = description;
    }

    public boolean runsHere() {
        return this != VIRTUAL_THREADS || Runtime.version().feature() >= FIRST_JDK_WITH_VIRTUAL_THREADS;
    }

    public Sample run(Contender contender, Effort effort) throws TrialException, IOException, InterruptedException {
        long nanos = effort.iterationTime().toNanos() * effort.iterations();
        return Forks.run(
                contender,
                List.of(),
                HEAP,
                Stall.class,
                List.of(name(), contender.name(), Long.toString(effort.warmup().toNanos()), Long.toString(nanos)));
    }

    public static void main(String[] args) {
        Facts.serve(() -> {
            try (QuiverAllocator allocator = Contender.of(args[1]).open()) {
                Stall stall = valueOf(args[0]);
                stall.measure(allocator, Long.parseLong(args[2]));
                Facts.report(NANOS, stall.measure(allocator, Long.parseLong(args[3])));
            }
        });
    }

    private double measure(QuiverAllocator allocator, long nanos) throws Exception {
        return switch (this) {
            case SMALL_ALLOCATION, AMID_TRIMS ->
                Neighbour.smallAllocations(allocator, nanos, this == AMID_TRIMS).getPercentile(99.9);
            case THREAD_START -> Neighbour.threadStarts(allocator, nanos).getPercentile(99);
            case VIRTUAL_THREADS -> (double) VirtualThreadLoad.longestAllocationNanos(allocator, nanos);
        };
    }
}
