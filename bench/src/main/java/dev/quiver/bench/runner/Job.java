package dev.quiver.bench.runner;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * One JMH benchmark at one point of its parameters.
 *
 * @param launcher a command that starts the fork's JVM, such as {@code taskset -c 0}
 * @param label what progress calls it; if empty, the parameters' values
 * @param warmupSlices the iterations that the warm-up is cut into
 */
public record Job(
        String benchmark,
        Map<String, String> params,
        int threads,
        List<String> jvmFlags,
        List<String> launcher,
        String label,
        int warmupSlices) {
    /** The parameter by which every benchmark takes its allocator. */
    public static final String ALLOCATOR = "allocator";

    /** The first few ends of an iteration each deoptimize JMH's loop, so they must fall in the warm-up. */
    private static final int WARMUP_SLICES = 8;

    public static Job of(Class<?> type, String method) {
        return new Job(type.getCanonicalName() + "." + method, Map.of(), 1, List.of(), List.of(), "", WARMUP_SLICES);
    }

    /** Each job at each value of a parameter. */
    public static List<Job> cross(List<Job> jobs, String param, List<?> values) {
        return jobs.stream()
                .flatMap(job -> values.stream().map(value -> job.param(param, value)))
                .toList();
    }

    public Job param(String name, Object value) {
        Map<String, String> all = new LinkedHashMap<>(params);
        all.put(name, value.toString());
        return new Job(benchmark, Collections.unmodifiableMap(all), threads, jvmFlags, launcher, label, warmupSlices);
    }

    public String param(String name) {
        return Objects.requireNonNull(params.get(name), name);
    }

    public Job allocator(String name) {
        return param(ALLOCATOR, name);
    }

    public String allocator() {
        return param(ALLOCATOR);
    }

    public Job threads(int count) {
        return new Job(benchmark, params, count, jvmFlags, launcher, label, warmupSlices);
    }

    /** Adds flags after those that it has. */
    public Job jvmFlags(String... flags) {
        List<String> all = Stream.concat(jvmFlags.stream(), Stream.of(flags)).toList();
        return new Job(benchmark, params, threads, all, launcher, label, warmupSlices);
    }

    public Job launcher(List<String> command) {
        return new Job(benchmark, params, threads, jvmFlags, command, label, warmupSlices);
    }

    public Job label(String text) {
        return new Job(benchmark, params, threads, jvmFlags, launcher, text, warmupSlices);
    }

    /** For long operations, of which each slice would wait for a whole one. */
    public Job warmupSlices(int count) {
        return new Job(benchmark, params, threads, jvmFlags, launcher, label, count);
    }

    String describe() {
        String method = benchmark.substring(benchmark.lastIndexOf('.') + 1);
        return label.isEmpty() ? (method + " " + String.join(" ", params.values())).strip() : label;
    }
}
