package dev.quiver.bench.measure;

import dev.quiver.bench.report.Text;

/** Progress on stderr: one line that is redrawn on a terminal, and a line per step in a log. */
public final class Progress implements AutoCloseable {
    private static final String ERASE_LINE = "\r\033[K";

    /** A line that wraps cannot be redrawn, and no terminal is narrower than this. */
    private static final int TERMINAL_COLUMNS = 79;

    @SuppressWarnings("SystemConsoleNull") // The replacement, Console.isTerminal, is not in JDK 17.
    private final boolean terminal = System.console() != null;

    private long startNanos;
    private int total;
    private int done;

    void expect(int forks) {
        total += forks;
    }

    /** Says something that is not a result. */
    public static void say(String line) {
        System.err.println(Text.printable(line));
    }

    /** A rough time, for estimates. */
    public static String about(double seconds) {
        return seconds < 100 ? "about " + Math.round(seconds) + " s" : "about " + Math.round(seconds / 60) + " min";
    }

    void step(String what) {
        startNanos = done == 0 ? System.nanoTime() : startNanos;
        double elapsedSeconds = (System.nanoTime() - startNanos) / 1e9;
        String left = done == 0 ? "" : ", " + about(elapsedSeconds / done * (total - done)) + " left";
        done++;
        show("[" + done + "/" + total + left + "] " + what);
    }

    void show(String what) {
        String line = Text.printable(what);
        if (terminal) {
            System.err.print(ERASE_LINE + line.substring(0, Math.min(line.length(), TERMINAL_COLUMNS)));
        } else {
            System.err.println(line);
        }
    }

    void skip() {
        total--;
    }

    @Override
    public void close() {
        if (terminal) {
            System.err.print(ERASE_LINE);
        }
    }
}
