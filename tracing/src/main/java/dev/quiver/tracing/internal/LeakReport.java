package dev.quiver.tracing.internal;

import dev.quiver.internal.Units;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;

/** The buffers that are open at one moment, grouped by allocation stack, the most bytes first. */
final class LeakReport {
    /** Each stack takes some twenty lines, and the largest few are the ones to mend first. */
    static final int PRINTED_STACKS = 10;

    /** A thread pool has too many names for one line. */
    private static final int PRINTED_NAMES = 4;

    private final long nowNanos = System.nanoTime();
    private final List<Group> groups;

    LeakReport(Collection<Sample> samples) {
        Map<Stack, Group> byStack = new HashMap<>();
        for (Sample sample : samples) {
            BufferAllocator owner = sample.owner();
            if (owner != null) {
                byStack.computeIfAbsent(sample.stack(), Group::new).add(sample, owner);
            }
        }
        groups = byStack.values().stream()
                .sorted(Comparator.comparingLong((Group group) -> -group.weightBytes)
                        .thenComparingLong(group -> -group.oldestNanos))
                .toList();
    }

    long bytes() {
        return groups.stream().mapToLong(group -> group.bytes).sum();
    }

    long count() {
        return groups.stream().mapToLong(group -> group.count).sum();
    }

    Stack largest() {
        return groups.get(0).stack;
    }

    /** {@code 1 KiB (1024 bytes)}: the exact figure is the one in Arrow's own message. */
    static String size(long bytes) {
        return bytes < 1024 ? bytes + " bytes" : Units.formatBytes(bytes) + " (" + bytes + " bytes)";
    }

    String print(int maxStacks) {
        StringBuilder text = new StringBuilder();
        groups.stream().limit(maxStacks).forEach(group -> text.append(group.print()));
        if (groups.size() > maxStacks) {
            text.append("  ... and " + Output.count(groups.size() - maxStacks, "smaller stack") + "\n");
        }
        return text.toString();
    }

    /** Holds the list against {@code openBytes}, Arrow's own exact count. */
    String coverage(long openBytes, long certainBytes) {
        long unlistedBytes = openBytes - bytes();
        if (unlistedBytes <= 0) {
            return "  That is all the open memory" + (certainBytes == 0 ? "" : ": sampling missed nothing") + ".\n";
        }
        String notBuffers = "a child allocator's reservation or foreign memory, such as the C data interface imports";
        return certainBytes == 0
                ? "  Not listed: " + size(unlistedBytes) + ", which is " + notBuffers + ".\n"
                : "  Not listed: " + size(unlistedBytes) + ". Sampling may have missed buffers smaller than "
                        + Units.formatBytes(certainBytes) + "; -Dquiver.trace.sample=all records every one.\n";
    }

    private final class Group {
        private final Stack stack;
        private final SortedSet<String> threads = new TreeSet<>();
        private final SortedSet<String> owners = new TreeSet<>();
        private long count;
        private long bytes;
        private long weightBytes;
        private long oldestNanos;

        Group(Stack stack) {
            this.stack = stack;
        }

        void add(Sample sample, BufferAllocator owner) {
            count++;
            bytes += sample.bytes();
            weightBytes += sample.weightBytes();
            oldestNanos = Math.max(oldestNanos, nowNanos - sample.bornNanos());
            threads.add(sample.thread());
            owners.add(String.valueOf(owner.getName()));
        }

        String print() {
            String estimate = weightBytes == bytes ? "" : " (a sample of about " + Units.formatBytes(weightBytes) + ")";
            return String.format(
                    Locale.ROOT,
                    "  %s in %s%s, age %s%.3f s, thread %s, owned by allocator %s\n%s",
                    size(bytes),
                    Output.count(count, "buffer"),
                    estimate,
                    count == 1 ? "" : "up to ",
                    oldestNanos / 1e9,
                    quoted(threads),
                    quoted(owners),
                    stack.print());
        }
    }

    private static String quoted(Collection<String> names) {
        String rest = names.size() > PRINTED_NAMES ? " and " + (names.size() - PRINTED_NAMES) + " more" : "";
        return names.stream()
                .limit(PRINTED_NAMES)
                .map(name -> '"' + Output.printable(name) + '"')
                .collect(Collectors.joining(", ", "", rest));
    }
}
