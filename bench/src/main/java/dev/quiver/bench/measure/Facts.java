package dev.quiver.bench.measure;

import java.util.concurrent.ExecutionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.openjdk.jmh.runner.BenchmarkException;
import org.openjdk.jmh.runner.RunnerException;

/** The one way in which a fork answers: lines on its stdout, which plain JMH simply shows. */
public final class Facts {
    static final String ERROR = "error";

    private static final Pattern LINE = Pattern.compile("# quiver (fact|metric) ([\\w.]+): (.*)");

    /** The whole of a fork's work. */
    @FunctionalInterface
    public interface Answers {
        void report() throws Exception;
    }

    private Facts() {}

    /** Reports one line of text, read back with {@link Outcome#fact}. */
    public static void report(String key, String text) {
        System.out.println(
                "# quiver fact " + key + ": " + text.lines().findFirst().orElse(""));
    }

    /** Reports one value of a metric. */
    public static void report(String metric, double value) {
        System.out.println("# quiver metric " + metric + ": " + value);
    }

    /** Is a fork's main method: does the work, reports why if it fails, and ends whatever threads are left. */
    public static void serve(Answers work) {
        try {
            work.report();
        } catch (Throwable thrown) {
            Throwable e = reason(thrown);
            report(ERROR, e.getClass().getSimpleName() + (e.getMessage() == null ? "" : ": " + e.getMessage()));
        }
        System.exit(0);
    }

    public static Sample collect(String output) {
        Sample sample = new Sample();
        for (Matcher line = LINE.matcher(output); line.find(); ) {
            if (line.group(1).equals("fact")) {
                sample.fact(line.group(2), line.group(3));
            } else {
                sample.add(line.group(2), Double.parseDouble(line.group(3)));
            }
        }
        return sample;
    }

    /** Looks through the exceptions that only carry another. */
    private static Throwable reason(Throwable e) {
        if (e instanceof BenchmarkException && e.getSuppressed().length > 0) {
            return reason(e.getSuppressed()[0]);
        }
        boolean carries = e instanceof RunnerException || e instanceof ExecutionException || e.getMessage() == null;
        return carries && e.getCause() != null ? reason(e.getCause()) : e;
    }
}
