package dev.quiver.tracing.internal;

import static dev.quiver.internal.text.Units.formatBytes;

import dev.quiver.internal.PoolManager;
import dev.quiver.internal.Stack;
import dev.quiver.internal.Words;
import dev.quiver.tracing.internal.Watcher.Watch;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Finds the lines whose vectors grow by doubling, and those whose buffers are rounded far up. Each is named once, as
 * soon as it has wasted enough, and again with its total at the end. Sizes alone rule out most buffers, so that few
 * pay for a stack.
 */
final class Waste implements Watcher {
    static final long LEAST_BUFFER_BYTES = 64 << 10;
    private static final long WORTH_NAMING_BYTES = 1 << 20;

    /** Once or twice is a good guess at the size. */
    private static final int WORTH_NAMING_DOUBLINGS = 3;

    /** Rounding counts where it adds at least this part of the buffer. */
    private static final int ROUNDING_DIVISOR = 4;

    /** By size class: how many buffers half as large have not yet been followed by one. Races only cost a stack. */
    private final long[] halves = new long[Long.SIZE + 1];

    private final Map<String, Site> sites = new HashMap<>();
    private int namedSites;

    private static final class Site {
        final String name;
        final boolean doubles;
        long count;
        long wastedBytes;
        long largestBytes;
        long largestAskedBytes;
        long namedAtCount;

        Site(String name, boolean doubles) {
            this.name = name;
            this.doubles = doubles;
        }

        boolean isWorthNaming() {
            return wastedBytes >= WORTH_NAMING_BYTES && (!doubles || count >= WORTH_NAMING_DOUBLINGS);
        }

        String print(String when) {
            return doubles
                    ? name + " has doubled a vector " + Words.count(count, "time") + when + ", up to "
                            + formatBytes(largestBytes) + ", and copied " + formatBytes(wastedBytes)
                            + ". Presize it, with setInitialCapacity or allocateNew."
                    : name + " has lost " + formatBytes(wastedBytes) + " to rounding in " + Words.count(count, "buffer")
                            + when + ": " + Words.size(largestAskedBytes) + " took " + formatBytes(largestBytes)
                            + ". Stay under a power of two, or set quiver.rounding=exact.";
        }
    }

    @Override
    public @Nullable Watch begin(BufferAllocator allocator, long bytes) {
        return bytes < LEAST_BUFFER_BYTES ? null : look(bytes);
    }

    synchronized void printTotals() {
        sites.values().stream()
                .filter(site -> site.isWorthNaming() && site.count > site.namedAtCount)
                .sorted(Comparator.comparingLong(site -> -site.wastedBytes))
                .limit(LeakReport.PRINTED_STACKS)
                .forEach(site -> Output.say(site.print(" in all")));
    }

    private @Nullable Watch look(long bytes) {
        long askedBytes = AskedSizes.of(bytes);
        int sizeClass = Long.SIZE - Long.numberOfLeadingZeros(bytes);
        halves[sizeClass + 1]++;
        boolean mayDouble = halves[sizeClass] > 0;
        halves[sizeClass] -= mayDouble ? 1 : 0;
        boolean rounded = bytes - askedBytes >= bytes / ROUNDING_DIVISOR;
        if (mayDouble || rounded) {
            Stack stack = Stack.toSite();
            if (stack.reallocates()) {
                return new Doubling(stack.site(), bytes, askedBytes);
            }
            if (rounded) {
                add(stack.site(), false, bytes - askedBytes, bytes, askedBytes);
            }
        }
        return null;
    }

    /** One in place copies nothing. */
    private final class Doubling implements Watch {
        private final String site;
        private final long bytes;
        private final long askedBytes;

        Doubling(String site, long bytes, long askedBytes) {
            this.site = site;
            this.bytes = bytes;
            this.askedBytes = askedBytes;
        }

        @Override
        public void allocated(AllocationManager manager) {
            if (!(manager instanceof PoolManager pooled && pooled.isGrown())) {
                add(site, true, bytes / 2, bytes, askedBytes);
            }
        }

        @Override
        public void released() {}
    }

    private synchronized void add(String name, boolean doubles, long wastedBytes, long bytes, long askedBytes) {
        Site site = sites.computeIfAbsent(doubles + name, key -> new Site(name, doubles));
        site.count++;
        site.wastedBytes += wastedBytes;
        if (bytes > site.largestBytes) {
            site.largestBytes = bytes;
            site.largestAskedBytes = askedBytes;
        }
        if (site.namedAtCount == 0 && site.isWorthNaming() && namedSites < LeakReport.PRINTED_STACKS) {
            namedSites++;
            site.namedAtCount = site.count;
            Output.say(site.print(" so far"));
        }
    }
}
