package dev.quiver.bench.measure;

import dev.quiver.internal.diagnostics.Words;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Objects;

/** Progress on stderr: one line that is redrawn on a terminal, and a line per step in a log. */
public final class Progress {
    private static final String ERASE_LINE = "\r\033[K";

    /** A line that wraps cannot be redrawn, and no terminal is narrower than this. */
    private static final int TERMINAL_COLUMNS = 79;

    @SuppressWarnings("SystemConsoleNull") // The replacement, Console.isTerminal, is not in JDK 17.
    private final boolean terminal = System.console() != null;

    private long startNanos;
    private int total;
    private int done;

    /** What the forks to come are expected to take, in turn, in any unit. */
    private final Deque<Double> weights = new ArrayDeque<>();

    private double doneWeight;

    void expect(int forks, double weight) {
        total += forks;
        weights.addAll(Collections.nCopies(forks, weight));
    }

    /** Says something that is not a result. */
    public static void say(String line) {
        System.err.println(Words.printable(line));
    }

    /** A rough time, for estimates. */
    public static String about(double seconds) {
        return seconds < 100 ? "about " + Math.round(seconds) + " s" : "about " + Math.round(seconds / 60) + " min";
    }

    void step(String what) {
        startNanos = done == 0 ? System.nanoTime() : startNanos;
        double elapsedSeconds = (System.nanoTime() - startNanos) / 1e9;
        double leftWeight = weights.stream().mapToDouble(Double::doubleValue).sum();
        String left = done == 0 ? "" : ", " + about(elapsedSeconds / doneWeight * leftWeight) + " left";
        done++;
        doneWeight += Objects.requireNonNullElse(weights.poll(), 1.0);
        show("[" + done + "/" + total + left + "] " + what);
    }

    void show(String what) {
        String line = Words.printable(what);
        if (terminal) {
            System.err.print(line.substring(0, Math.min(line.length(), TERMINAL_COLUMNS)));
        } else {
            System.err.println(line);
        }
    }

    void skip() {
        total--;
        weights.poll();
    }

    void erase() {
        if (terminal) {
            System.err.print(ERASE_LINE);
        }
    }
}
