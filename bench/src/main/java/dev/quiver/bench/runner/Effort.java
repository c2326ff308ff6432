package dev.quiver.bench.runner;

import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import java.time.Duration;

/** How long to measure: each of the forks warms up, then runs the timed iterations. */
public record Effort(int forks, Duration warmup, int iterations, Duration iterationTime) {
    /** What a fork takes to start a JVM, JMH and Arrow, and to stop. */
    private static final double START_SECONDS = 1;

    /** A forecast for one job, all its forks. */
    public double seconds() {
        return forks
                * (START_SECONDS
                        + warmup.plus(iterationTime.multipliedBy(iterations)).toMillis() / 1e3);
    }

    /** Adds to a report how many forks its intervals are over. */
    public void describe(Report.Builder report) {
        report.input(Row.FORKS, forks);
        if (forks == 1) {
            report.note(
                    "With one fork, an interval covers only that process's iterations. Processes differ by more, so only a gap of over 30% counts as real.");
        }
    }

    public Effort withForks(int count) {
        return new Effort(count, warmup, iterations, iterationTime);
    }
}
