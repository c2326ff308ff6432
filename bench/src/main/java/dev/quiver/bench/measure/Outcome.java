package dev.quiver.bench.measure;

import dev.quiver.bench.report.Estimate;
import dev.quiver.bench.report.Row;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** All that the rounds found out about one subject: a sample per fork, or why it failed. */
public record Outcome<T>(T subject, List<Sample> samples, Optional<String> failure) {
    public int forks() {
        return samples.size();
    }

    /**
     * The interval is over forks, because processes differ far more than the iterations inside one. Only a lone fork
     * falls back on its iterations.
     */
    public Estimate estimate(String metric) {
        if (samples.size() == 1) {
            return Estimate.of(samples.get(0).values(metric));
        }
        return Estimate.of(forkMeans(metric));
    }

    /** Each fork against the other's in the same round, so that a slow spell of the machine falls on both. */
    public Estimate ratioTo(Outcome<?> other, String metric) {
        double[] own = forkMeans(metric);
        double[] others = other.forkMeans(metric);
        return Estimate.ofRatios(IntStream.range(0, Math.min(own.length, others.length))
                .mapToDouble(round -> own[round] / others[round])
                .toArray());
    }

    /** The figures and the count of forks, or else why there are none. */
    public Row row(Function<Outcome<T>, Row> figures) {
        return failure.map(why -> new Row().failed(why))
                .orElseGet(() -> figures.apply(this).put(Row.FORKS, forks()));
    }

    public double mean(String metric) {
        return estimate(metric).mean();
    }

    public double max(String metric) {
        return samples.stream()
                .flatMapToDouble(sample -> Arrays.stream(sample.values(metric)))
                .max()
                .orElse(Double.NaN);
    }

    public Optional<String> fact(String key) {
        return facts(key).stream().findFirst();
    }

    /** The distinct values that the forks gave. */
    public List<String> facts(String key) {
        return samples.stream().flatMap(sample -> sample.facts(key)).distinct().toList();
    }

    private double[] forkMeans(String metric) {
        return samples.stream()
                .flatMapToDouble(sample -> Arrays.stream(sample.values(metric)).average().stream())
                .toArray();
    }
}
