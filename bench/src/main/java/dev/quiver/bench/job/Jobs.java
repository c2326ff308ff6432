package dev.quiver.bench.job;

import static java.util.stream.Collectors.joining;

import dev.quiver.bench.job.batch.BatchJob;
import dev.quiver.bench.job.build.BuildBenchmark;
import dev.quiver.bench.job.flight.FlightBenchmark;
import dev.quiver.bench.job.read.ReadBenchmark;
import dev.quiver.bench.job.stream.StreamBenchmark;
import dev.quiver.bench.job.write.WriteBenchmark;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Point;
import dev.quiver.bench.measure.Request;
import java.util.List;
import java.util.stream.Stream;

/** The jobs of {@code compare} and {@code sweep}. */
public final class Jobs {
    public static final BatchJob READ = new ReadBenchmark();

    public static final List<BatchJob> ALL =
            List.of(READ, new StreamBenchmark(), new BuildBenchmark(), new WriteBenchmark(), new FlightBenchmark());

    private static final String EVERY = "all";

    /** The jobs' names. */
    public static final Knob<String> KNOB = Knob.matching(
                    "--job",
                    "JOB",
                    names().collect(joining("|", "", "|" + EVERY)),
                    names().collect(joining(", ", "one of ", " or " + EVERY)))
            .help(names().collect(joining(", ", "", " or " + EVERY + " (default: read).")));

    private Jobs() {}

    public static List<BatchJob> chosen(Request request) {
        List<String> names = request.list(KNOB, List.of(READ.name));
        return ALL.stream()
                .filter(job -> names.contains(job.name) || names.contains(EVERY))
                .toList();
    }

    /** A point's job. */
    public static BatchJob at(Point point) {
        return ALL.stream().filter(job -> point.is(KNOB, job.name)).findFirst().orElse(READ);
    }

    private static Stream<String> names() {
        return ALL.stream().map(job -> job.name);
    }
}
