package dev.quiver.bench.measure;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.quiver.internal.text.FactLine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.regex.Matcher;
import org.openjdk.jmh.runner.BenchmarkException;
import org.openjdk.jmh.runner.RunnerException;

/** How a fork answers: {@link FactLine}s on its stdout, which plain JMH simply shows. */
public final class Facts {
    static final String ERROR = "error";

    /** The whole of a fork's work. */
    @FunctionalInterface
    public interface Answers {
        void report() throws Exception;
    }

    private Facts() {}

    /** Reports one line of text, read back with {@link Outcome#fact}. */
    public static void report(String key, String text) {
        System.out.println(FactLine.of(key, text));
    }

    /** Reports one value of a metric. */
    public static void report(String metric, double value) {
        System.out.println(FactLine.of(metric, value));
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
        for (Matcher line = FactLine.PATTERN.matcher(output); line.find(); ) {
            if (line.group(1).equals("fact")) {
                sample.fact(line.group(2), line.group(3));
            } else {
                sample.add(line.group(2), Double.parseDouble(line.group(3)));
            }
        }
        return sample;
    }

    public static Sample read(Path file) throws IOException {
        return collect(new String(Files.readAllBytes(file), UTF_8));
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
