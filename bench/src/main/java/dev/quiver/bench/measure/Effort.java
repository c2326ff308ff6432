package dev.quiver.bench.measure;

import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import java.time.Duration;
import java.util.List;

/**
 * How long to measure: each of the forks warms up, then runs the timed iterations.
 *
 * @param longestWarmup how long a job that watches its speed may wait for it to be steady
 */
public record Effort(int forks, Duration warmup, Duration longestWarmup, int iterations, Duration iterationTime) {
    /** Days of measuring; more is a slip of the finger. */
    private static final int MOST_REPEATS = 100_000;

    public static final Knob<Integer> FORKS =
            Knob.count("--forks", 1, MOST_REPEATS).help("Processes per result. Intervals are over these.");
    public static final Knob<Duration> WARMUP =
            Knob.time("--warmup").help("A fixed warm-up in each fork, such as 500ms.");
    public static final Knob<Integer> ITERATIONS =
            Knob.count("--iterations", 1, MOST_REPEATS).help("Timed iterations in each fork.");
    public static final Knob<Duration> TIME = Knob.time("--time").help("Length of an iteration, such as 1s.");
    public static final List<Knob<?>> KNOBS = List.of(FORKS, WARMUP, ITERATIONS, TIME);

    /** What a fork takes to start a JVM, JMH and Arrow, and to stop. */
    private static final double START_SECONDS = 1;

    public static Effort of(int forks, long warmupMillis, int iterations, long iterationMillis) {
        Duration warmup = Duration.ofMillis(warmupMillis);
        return new Effort(forks, warmup, warmup, iterations, Duration.ofMillis(iterationMillis));
    }

    public Effort warmingUpTo(long millis) {
        return new Effort(forks, warmup, Duration.ofMillis(millis), iterations, iterationTime);
    }

    public Effort withIterations(int count) {
        return new Effort(forks, warmup, longestWarmup, count, iterationTime);
    }

    public Effort withForks(int count) {
        return new Effort(count, warmup, longestWarmup, iterations, iterationTime);
    }

    /** A forecast for one point, all its forks. */
    public double seconds() {
        return forks
                * (START_SECONDS
                        + warmup.plus(iterationTime.multipliedBy(iterations)).toMillis() / 1e3);
    }

    /** Adds to a report how many forks its intervals are over. */
    public Effort describe(Report.Builder report) {
        report.input(Row.FORKS, forks);
        if (forks == 1) {
            report.note("With one fork, an interval covers only that process's iterations. Processes differ by more, so"
                    + " only a gap of over 30% counts as real.");
        }
        return this;
    }
}
