package dev.quiver.bench.report;

import dev.quiver.internal.text.Units;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;

/** What a column's numbers mean, and so how people are shown them. CSV and JSON keep the plain number. */
public enum Unit {
    TEXT,
    COUNT,
    NUMBER,
    RATIO,
    /** A fraction of one, shown in percent. */
    SHARE,
    BYTES,
    NANOS,
    SECONDS;

    /** More digits than these would be noise. */
    private static final MathContext DIGITS = new MathContext(3);

    private static final List<String> TIME_UNITS = List.of(" ns", " us", " ms", " s");

    public String show(double value) {
        return show(value, Double.NaN);
    }

    /** Shows a value with its error, if that is known. */
    String show(double value, double error) {
        return switch (this) {
            case TEXT, NUMBER -> digits(value, error);
            case COUNT -> digits((double) Math.round(value), error, 0);
            case RATIO -> digits(value, error) + "x";
            case SHARE -> digits(value * 100, error * 100, 0) + "%";
            case BYTES ->
                Units.formatBytes(Math.round(value))
                        + (Double.isNaN(error) ? "" : " ± " + Units.formatBytes(Math.round(error)));
            case NANOS -> time(value, error);
            case SECONDS -> NANOS.show(value * 1e9, error * 1e9);
        };
    }

    private static String time(double nanos, double error) {
        int step = 0;
        while (step < TIME_UNITS.size() - 1 && Math.abs(nanos) >= Math.pow(1000, step + 1)) {
            step++;
        }
        double size = Math.pow(1000, step);
        boolean whole = Double.isNaN(error) && nanos % size == 0;
        return (whole ? digits(nanos / size, error, 0) : digits(nanos / size, error / size)) + TIME_UNITS.get(step);
    }

    private static String digits(double value, double error) {
        BigDecimal rounded = BigDecimal.valueOf(value).round(DIGITS);
        int wholeDigits = rounded.precision() - rounded.scale();
        return digits(value, error, value == 0 ? 0 : Math.max(0, DIGITS.getPrecision() - Math.max(wholeDigits, -2)));
    }

    private static String digits(double value, double error, int decimals) {
        String format = "%,." + decimals + "f";
        String mean = String.format(Locale.ROOT, format, value);
        return Double.isNaN(error) ? mean : mean + " ± " + String.format(Locale.ROOT, format, error);
    }
}
