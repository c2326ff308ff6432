package dev.quiver.bench.report;

import java.util.Arrays;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/** A mean, and half the width of its 95% confidence interval. Either is NaN where it is unknown. */
public record Estimate(double mean, double error) {
    /** The upper quantile of a two-sided 95% interval. */
    private static final double QUANTILE = 0.975;

    /** Student's t interval, which takes the values to be independent. */
    public static Estimate of(double... values) {
        DescriptiveStatistics statistics = new DescriptiveStatistics(values);
        if (values.length < 2) {
            return new Estimate(statistics.getMean(), Double.NaN);
        }
        double t = new TDistribution(values.length - 1).inverseCumulativeProbability(QUANTILE);
        return new Estimate(statistics.getMean(), t * statistics.getStandardDeviation() / Math.sqrt(values.length));
    }

    /**
     * The geometric mean, in which twice as much and half as much cancel out. Its interval is longer above than below,
     * and the error is the longer side.
     */
    public static Estimate ofRatios(double... ratios) {
        Estimate logs = of(Arrays.stream(ratios).map(Math::log).toArray());
        return new Estimate(Math.exp(logs.mean), Math.exp(logs.high()) - Math.exp(logs.mean));
    }

    public double low() {
        return mean - error;
    }

    public double high() {
        return mean + error;
    }

    /** An unknown interval overlaps every other: without one, no difference has been shown. */
    public boolean overlaps(Estimate other) {
        return !(low() > other.high() || other.low() > high());
    }

    /** The numerator over this, with the same relative error. */
    public Estimate dividing(double numerator) {
        return times(numerator / (mean * mean));
    }

    public Estimate times(double factor) {
        return new Estimate(mean * factor, error * Math.abs(factor));
    }
}
