package dev.quiver.bench.runner;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Carries what JMH's per-iteration numbers cannot from a fork to the runner, as lines that plain JMH simply shows. */
public final class Facts {
    private static final Pattern LINE = Pattern.compile("# quiver (fact|metric) (\\w+): (.*)");

    private Facts() {}

    /** Reports one line of text, read back with {@link Outcome#fact}. */
    public static void report(String key, String text) {
        System.out.println("# quiver fact " + key + ": " + text);
    }

    /** Reports a number that is measured once in a fork, read back like any metric. */
    public static void report(String metric, double value) {
        System.out.println("# quiver metric " + metric + ": " + value);
    }

    static void collect(String output, Sample sample) {
        for (Matcher line = LINE.matcher(output); line.find(); ) {
            if (line.group(1).equals("fact")) {
                sample.fact(line.group(2), line.group(3));
            } else {
                sample.add(line.group(2), Double.parseDouble(line.group(3)));
            }
        }
    }
}
