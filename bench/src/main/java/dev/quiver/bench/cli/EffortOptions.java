package dev.quiver.bench.cli;

import dev.quiver.bench.runner.Effort;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how long to measure. */
public final class EffortOptions {
    /** JMH runs a trial's set-up inside its first iteration, which must therefore not be a timed one. */
    private static final Duration LEAST_WARMUP = Duration.ofMillis(1);

    @Option(names = "--quick", description = "Finish in under 30 s, with fewer runs.")
    private boolean quick;

    @Option(names = "--forks", paramLabel = "N", description = "Processes per result. Intervals are over these.")
    private @Nullable Integer forks;

    @Option(
            names = "--warmup",
            paramLabel = "TIME",
            converter = TimeConverter.class,
            description = "Warm-up in each fork, such as 500ms.")
    private @Nullable Duration warmup;

    @Option(names = "--iterations", paramLabel = "N", description = "Timed iterations in each fork.")
    private @Nullable Integer iterations;

    @Option(
            names = "--time",
            paramLabel = "TIME",
            converter = TimeConverter.class,
            description = "Length of an iteration, such as 1s.")
    private @Nullable Duration time;

    public boolean quick() {
        return quick;
    }

    /** One of a command's two defaults, with whatever the user set in place of its parts. */
    public Effort choose(Effort full, Effort brief) {
        Effort base = quick ? brief : full;
        Effort effort = new Effort(
                Objects.requireNonNullElse(forks, base.forks()),
                warmup == null ? base.warmup() : Collections.max(List.of(warmup, LEAST_WARMUP)),
                Objects.requireNonNullElse(iterations, base.iterations()),
                Objects.requireNonNullElse(time, base.iterationTime()));
        atLeastOne("--forks", effort.forks(), "1");
        atLeastOne("--iterations", effort.iterations(), "1");
        if (time != null) {
            atLeastOne("--time", time.toMillis(), "1ms");
        }
        return effort;
    }

    private static void atLeastOne(String option, long value, String least) {
        if (value < 1) {
            throw new BadInputException(option + " must be at least " + least + ".");
        }
    }
}
