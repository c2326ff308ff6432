package dev.quiver.bench.measure;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What one process measured: for each metric a value per iteration, and facts that are not numbers. */
public final class Sample {
    /** The metric that holds a JMH benchmark's primary result, in the unit of its annotations. */
    public static final String SCORE = "score";

    /** The metric for the processor time of a trial's processes that nobody waited for, which is no other load. */
    public static final String UNWAITED_NANOS = "unwaitedNanos";

    private final Map<String, List<Double>> metrics = new HashMap<>();
    private final Map<String, List<String>> facts = new HashMap<>();

    public Sample add(String metric, double value) {
        metrics.computeIfAbsent(metric, key -> new ArrayList<>()).add(value);
        return this;
    }

    public Sample fact(String key, String value) {
        facts.computeIfAbsent(key, name -> new ArrayList<>()).add(value);
        return this;
    }

    public double[] values(String metric) {
        return metrics.getOrDefault(metric, List.of()).stream()
                .mapToDouble(Double::doubleValue)
                .toArray();
    }

    public Optional<String> fact(String key) {
        return facts(key).findFirst();
    }

    /** Each of a process's threads may have given one. */
    public Stream<String> facts(String key) {
        return facts.getOrDefault(key, List.of()).stream();
    }
}
