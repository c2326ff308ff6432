package dev.quiver.bench.attach;

import dev.quiver.bench.measure.Progress;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.internal.text.Units;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option {@code --for}. */
public final class WatchTime {
    /** Two ticks of the watch, so that it has a first half and a second. */
    private static final Duration SHORTEST = Duration.ofMillis(200);

    /** Each open sample takes some 50 bytes of the target's heap, and a leak can add some hundreds a second. */
    private static final Duration LONGEST = Duration.ofMinutes(10);

    @Option(
            names = "--for",
            paramLabel = "TIME",
            description = "How long to watch the process, up to 10m (default: 10s).")
    private @Nullable String time;

    public boolean isGiven() {
        return time != null;
    }

    public Duration get() {
        Duration watch = Units.parseTime("--for", text());
        if (watch.compareTo(SHORTEST) < 0 || watch.compareTo(LONGEST) > 0) {
            throw new BadInputException("--for is " + time + ", but must be from 200ms to 10m.");
        }
        return watch;
    }

    public void announce(long pid) {
        Progress.say("Watching process " + pid + " for " + text() + ". Ctrl-C ends that early.");
    }

    private String text() {
        return time == null ? "10s" : time.strip();
    }
}
