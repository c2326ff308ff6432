package dev.quiver.tracing.internal;

import static dev.quiver.internal.text.Units.formatBytes;

import dev.quiver.agent.patch.Watch;
import dev.quiver.internal.PoolManager;
import dev.quiver.internal.diagnostics.Stack;
import dev.quiver.internal.diagnostics.Words;
import dev.quiver.internal.os.RawMemory;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Finds the lines that waste memory or copies. Each is named once, as soon as it has wasted enough, and again with its
 * total at the end. Sizes and sampling rule out most buffers, so that few pay for a stack.
 */
final class Waste implements Watcher {
    static final long LEAST_BUFFER_BYTES = 64 << 10;

    private static final long WORTH_NAMING_BYTES = 1 << 20;

    /** Rounding counts where it adds at least this part of the buffer. */
    private static final int ROUNDING_DIVISOR = 4;

    /** Arrow's objects for one buffer take more of the heap than this. */
    private static final long TINY_BYTES = 256;

    private static final int TINY_PER_SAMPLE = 4096;

    /** A vector of ints at Arrow's default capacity. */
    private static final long LEAST_VECTOR_BYTES = 16 << 10;

    /** Of the buffers that may be vectors, after the first few. */
    private static final int VECTORS_PER_SAMPLE = 32;

    /** The words that are read of a vector at its release. With more than an eighth of them set, it is filled. */
    private static final int PROBES = 256;

    private enum Kind {
        /** Once or twice is a good guess at the size. */
        DOUBLING(3),
        ROUNDING(1),
        UNFILLED(1),
        /** They then take a tenth of a second. */
        TINY(500_000);

        final long leastCount;

        Kind(long leastCount) {
            this.leastCount = leastCount;
        }
    }

    /** By size class: how many buffers half as large have not yet been followed by one. Races only cost a stack. */
    private final long[] halves = new long[Long.SIZE + 1];

    private final Map<String, Site> sites = new HashMap<>();
    private int namedSites;
    private int firstVectorsLeft = 4 * VECTORS_PER_SAMPLE;

    private static final class Site {
        final String name;
        final Kind kind;
        long count;
        long wastedBytes;
        long largestBytes;
        long largestAskedBytes;
        long namedAtCount;

        Site(String name, Kind kind) {
            this.name = name;
            this.kind = kind;
        }

        boolean isWorthNaming() {
            return wastedBytes >= WORTH_NAMING_BYTES && count >= kind.leastCount;
        }

        String print(String when) {
            return name
                    + switch (kind) {
                        case DOUBLING ->
                            " has doubled a vector " + Words.count(count, "time") + when + ", up to "
                                    + formatBytes(largestBytes) + ", and copied " + formatBytes(wastedBytes)
                                    + ". Presize it, with setInitialCapacity or allocateNew. If that code is not yours, Arena under the agent grows it with no copy.";
                        case ROUNDING ->
                            " has lost " + formatBytes(wastedBytes) + " to rounding in " + Words.count(count, "buffer")
                                    + when + ": " + Words.size(largestAskedBytes) + " took " + formatBytes(largestBytes)
                                    + ". Stay under a power of two, or set quiver.rounding=exact.";
                        case UNFILLED ->
                            " has left about " + formatBytes(wastedBytes) + " zero or unwritten in "
                                    + Words.count(count, "buffer") + when + ", of up to " + formatBytes(largestBytes)
                                    + ". If those vectors hold few rows, give them a smaller capacity, or the library a smaller batch size.";
                        case TINY ->
                            " has taken about " + Words.count(count, "buffer") + " of up to " + Words.size(largestBytes)
                                    + when + ", " + formatBytes(wastedBytes)
                                    + " together. Each costs more than it holds. Take one, and reuse it.";
                    };
        }
    }

    @Override
    public @Nullable Watch begin(@Nullable BufferAllocator allocator, long bytes) {
        if (bytes <= TINY_BYTES && ThreadLocalRandom.current().nextInt(TINY_PER_SAMPLE) == 0) {
            add(Stack.toSite(), Kind.TINY, TINY_PER_SAMPLE, bytes, bytes, bytes);
        }
        return bytes < LEAST_VECTOR_BYTES ? null : look(bytes);
    }

    synchronized void printTotals() {
        sites.values().stream()
                .filter(site -> site.isWorthNaming() && site.count > site.namedAtCount)
                .sorted(Comparator.comparingLong(site -> -site.wastedBytes))
                .limit(LeakReport.PRINTED_STACKS)
                .forEach(site -> Output.say(site.print(" in all")));
    }

    private @Nullable Watch look(long bytes) {
        boolean large = bytes >= LEAST_BUFFER_BYTES;
        long askedBytes = large ? AskedSizes.of(bytes) : bytes;
        boolean mayDouble = large && followsHalf(bytes);
        boolean rounded = bytes - askedBytes >= bytes / ROUNDING_DIVISOR;
        int weight = vectorWeight();
        if (!mayDouble && !rounded && weight == 0) {
            return null;
        }
        Stack stack = Stack.toSite();
        if (stack.passes("realloc")) {
            return mayDouble || rounded ? new Doubling(stack, bytes) : null;
        }
        if (rounded) {
            add(stack, Kind.ROUNDING, 1, bytes - askedBytes, bytes, askedBytes);
        }
        return weight > 0 && stack.passes("allocatenew") ? new Filling(stack, weight, bytes) : null;
    }

    private boolean followsHalf(long bytes) {
        int sizeClass = Long.SIZE - Long.numberOfLeadingZeros(bytes);
        halves[sizeClass + 1]++;
        boolean follows = halves[sizeClass] > 0;
        halves[sizeClass] -= follows ? 1 : 0;
        return follows;
    }

    /** How many buffers this one stands for; 0 if it is passed over. */
    private int vectorWeight() {
        if (firstVectorsLeft > 0) {
            firstVectorsLeft--;
            return 1;
        }
        return ThreadLocalRandom.current().nextInt(VECTORS_PER_SAMPLE) == 0 ? VECTORS_PER_SAMPLE : 0;
    }

    /** One in place copies nothing. */
    private final class Doubling implements Watch {
        private final Stack stack;
        private final long bytes;

        Doubling(Stack stack, long bytes) {
            this.stack = stack;
            this.bytes = bytes;
        }

        @Override
        public void allocated(long address, @Nullable AllocationManager manager) {
            if (!(manager instanceof PoolManager pooled && pooled.isGrown())) {
                add(stack, Kind.DOUBLING, 1, bytes / 2, bytes, bytes);
            }
        }

        @Override
        public void released() {}
    }

    /** Arrow zeroes a new vector, so what is still zero at its release was likely never set. */
    private final class Filling implements Watch {
        private final Stack stack;
        private final int weight;
        private final long bytes;
        private long address;

        Filling(Stack stack, int weight, long bytes) {
            this.bytes = bytes;
            this.stack = stack;
            this.weight = weight;
        }

        @Override
        public void allocated(long address, @Nullable AllocationManager manager) {
            this.address = address;
        }

        @Override
        public void released() {
            int set = 0;
            for (int probe = 0; probe < PROBES && set <= PROBES / 8; probe++) {
                set += RawMemory.getLong(
                                        address + ThreadLocalRandom.current().nextLong(bytes / Long.BYTES) * Long.BYTES)
                                == 0
                        ? 0
                        : 1;
            }
            if (set <= PROBES / 8) {
                add(stack, Kind.UNFILLED, weight, bytes / PROBES * (PROBES - set), bytes, bytes);
            }
        }
    }

    private synchronized void add(Stack stack, Kind kind, int buffers, long wastedBytes, long bytes, long askedBytes) {
        String name = stack.siteAndCaller();
        Site site = sites.computeIfAbsent(kind + name, key -> new Site(name, kind));
        site.count += buffers;
        site.wastedBytes += buffers * wastedBytes;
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
