package dev.quiver.tracing.internal;

import dev.quiver.internal.diagnostics.Stack;
import dev.quiver.internal.diagnostics.Words;
import dev.quiver.internal.text.Units;
import java.io.PrintStream;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.arrow.memory.AllocationOutcome;

/**
 * Counts allocations and prints them, for {@code DebugAllocatorListener} and the {@code stacks} tracer. It prints
 * outside its lock, since the stream is the program's and may be locked by a thread that allocates.
 */
public final class StackLog {
    /** With exact rounding, sizes need never repeat. */
    private static final int MAX_SITES = 10_000;

    private static final int PRINTED_SITES = 100;

    private record Site(long bytes, String place) {}

    private final PrintStream out;
    private final long minBytes;
    private final long maxBytes;
    private final Map<Site, Long> countBySite = new HashMap<>();
    private int stacksLeft;
    private long count;
    private long failureCount;
    private long totalBytes;
    private long liveBytes;
    private long peakBytes;

    public StackLog(PrintStream out, int stackCount, long minBytes, long maxBytes) {
        this.out = out;
        this.stacksLeft = stackCount;
        this.minBytes = minBytes;
        this.maxBytes = maxBytes;
    }

    public void allocated(long bytes, Throwable origin) {
        print(count(bytes, Stack.of(origin)));
    }

    public synchronized void released(long bytes) {
        liveBytes -= bytes;
    }

    /** An allocation that one of Arrow's own limits refused. */
    public void refused(long bytes, AllocationOutcome outcome) {
        failed(bytes, "an allocator's limit was reached (" + outcome.getStatus() + ")", new Throwable());
    }

    public void failed(long bytes, String cause, Throwable origin) {
        synchronized (this) {
            failureCount++;
        }
        print("quiver: failed to allocate " + bytes + " bytes: " + Words.printable(cause) + "\n"
                + Stack.of(origin).print());
    }

    public void printSummary() {
        print(summary());
    }

    private synchronized String count(long bytes, Stack stack) {
        count++;
        totalBytes += bytes;
        liveBytes += bytes;
        peakBytes = Math.max(peakBytes, liveBytes);
        Site site = new Site(bytes, stack.siteAndPurpose());
        if (countBySite.size() < MAX_SITES || countBySite.containsKey(site)) {
            countBySite.merge(site, 1L, Long::sum);
        }
        if (bytes < minBytes || bytes > maxBytes) {
            return "";
        }
        String line = "quiver: allocation " + count + ": " + bytes + " bytes, total " + totalBytes + ", live "
                + liveBytes + "\n";
        if (stacksLeft == 0) {
            return line;
        }
        stacksLeft--;
        return line + stack.print();
    }

    private synchronized String summary() {
        StringBuilder text = new StringBuilder("quiver: summary: " + Words.count(count, "allocation") + " of "
                + Words.size(totalBytes) + " in all, peak " + Units.formatBytes(peakBytes) + ", still open "
                + Units.formatBytes(liveBytes) + ", " + failureCount + " failed\n");
        text.append(row("size", "count", "total", "call site"));
        long unlisted = count;
        for (Map.Entry<Site, Long> entry : countBySite.entrySet().stream()
                .sorted(Comparator.comparingLong(
                        entry -> -entry.getValue() * entry.getKey().bytes()))
                .limit(PRINTED_SITES)
                .toList()) {
            Site site = entry.getKey();
            text.append(row(
                    site.bytes(), entry.getValue(), Units.formatBytes(site.bytes() * entry.getValue()), site.place()));
            unlisted -= entry.getValue();
        }
        return unlisted == 0 ? text.toString() : text + row("", unlisted, "", "of other sizes and sites");
    }

    private static String row(Object size, Object count, String total, String place) {
        return String.format(Locale.ROOT, "%12s %9s %11s  %s\n", size, count, total, place);
    }

    private void print(String text) {
        try {
            out.print(text);
            out.flush();
        } catch (RuntimeException e) {
            // A throw from here would make Arrow leak the buffer, and the stream to report it on is the broken one.
        }
    }
}
