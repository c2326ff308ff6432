package dev.quiver.internal.diagnostics;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Prints the first few reports of one kind on stderr, and then one a minute, so that a loop cannot flood a log. */
public final class Throttle {
    private static final long PAUSE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final LongSupplier clockNanos;
    private int freeLeft;
    private long lastNanos;
    private long skipped;

    public Throttle(int free) {
        this(free, System::nanoTime);
    }

    Throttle(int free, LongSupplier clockNanos) {
        this.clockNanos = clockNanos;
        freeLeft = free;
    }

    /** The report is made only if it is printed. It ends in a line feed. */
    public void print(Supplier<String> report) {
        long skippedBefore;
        boolean pauses;
        synchronized (this) {
            long nowNanos = clockNanos.getAsLong();
            if (freeLeft == 0 && nowNanos - lastNanos < PAUSE_NANOS) {
                skipped++;
                return;
            }
            freeLeft = Math.max(0, freeLeft - 1);
            pauses = freeLeft == 0;
            lastNanos = nowNanos;
            skippedBefore = skipped;
            skipped = 0;
        }
        String rest = skippedBefore == 0 ? "" : " " + Words.count(skippedBefore, "other") + " came since the last.";
        System.err.print("quiver: " + report.get()
                + (pauses ? "  Of such reports, only one a minute is printed from now on." + rest + "\n" : ""));
    }
}
