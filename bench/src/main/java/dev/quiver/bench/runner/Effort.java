package dev.quiver.bench.runner;

import java.time.Duration;

/** How long to measure: each of the forks warms up, then runs the timed iterations. */
public record Effort(int forks, Duration warmup, int iterations, Duration iterationTime) {
    /** What a fork takes to start a JVM, JMH and Arrow, and to stop. */
    private static final double START_SECONDS = 1.2;

    /** A forecast for one job, all its forks. */
    public double seconds() {
        return forks
                * (START_SECONDS
                        + warmup.plus(iterationTime.multipliedBy(iterations)).toMillis() / 1e3);
    }

    public Effort withForks(int count) {
        return new Effort(count, warmup, iterations, iterationTime);
    }
}
