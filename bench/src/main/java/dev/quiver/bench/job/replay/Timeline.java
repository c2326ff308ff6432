package dev.quiver.bench.job.replay;

import dev.quiver.tracing.internal.file.TraceReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Picks the moments at which a replay looks at the memory held. */
public final class Timeline {
    /** Enough for a chart; each look reads files in /proc. */
    private static final int MAX_POINTS = 120;

    /** An event, its recorded time, and the bytes live after it. */
    public record Point(long index, long micros, long liveBytes) {}

    private Timeline() {}

    /** Cuts the events into equal stretches and takes the fullest moment of each, so that no peak falls between. */
    public static List<Point> points(Path trace, long eventCount) throws IOException {
        long stretch = (eventCount + MAX_POINTS - 1) / MAX_POINTS;
        List<Point> points = new ArrayList<>();
        try (TraceReader reader = TraceReader.open(trace)) {
            for (long index = 0; index < eventCount && reader.next(); index++) {
                if (index % stretch == 0) {
                    points.add(new Point(index, reader.micros(), reader.liveBytes()));
                } else if (reader.liveBytes() > points.get(points.size() - 1).liveBytes()) {
                    points.set(points.size() - 1, new Point(index, reader.micros(), reader.liveBytes()));
                }
            }
        }
        return points;
    }
}
