package dev.quiver.tracing.internal;

import static dev.quiver.internal.diagnostics.Words.size;
import static java.util.Objects.requireNonNull;

import dev.quiver.internal.diagnostics.Stack;
import dev.quiver.internal.diagnostics.Words;
import dev.quiver.internal.settings.Settings;
import dev.quiver.internal.text.Units;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** The buffers that are open at one moment, grouped by allocation stack, the most bytes first. */
final class LeakReport {
    /** Each stack takes some twenty lines, and the largest few are the ones to mend first. */
    static final int PRINTED_STACKS = 10;

    /** A thread pool has too many names for one line. */
    private static final int PRINTED_NAMES = 4;

    /** That many intervals of bytes pass with no sample once in 20,000 times. */
    private static final int UNLUCKY_INTERVALS = 10;

    private final long nowNanos = System.nanoTime();
    private final List<Group> groups;
    private final Function<Sample, Optional<Stack>> origins;

    /** @param origins where a buffer's allocator was made */
    LeakReport(Collection<Sample> samples, Function<Sample, Optional<Stack>> origins) {
        this.origins = origins;
        Map<Stack, Group> byStack = new HashMap<>();
        for (Sample sample : samples) {
            BufferAllocator owner = sample.owner();
            if (owner != null || sample.manager() == null) {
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

    String print(int maxStacks) {
        StringBuilder text = new StringBuilder();
        groups.stream().limit(maxStacks).forEach(group -> text.append(group.print()));
        if (groups.size() > maxStacks) {
            text.append("  ... and " + Words.count(groups.size() - maxStacks, "smaller stack") + "\n");
        }
        return text.toString();
    }

    String holders() {
        return "  Its largest holders:\n" + print(Leaks.HOLDERS);
    }

    /** A reader keeps one batch, so the line that loaded more is innocent. Empty unless it did. */
    String retained(long openReaders) {
        return groups.stream().noneMatch(group -> group.count > openReaders && group.stack.passes("loadnextbatch"))
                ? ""
                : "  A batch that its reader has left is still retained, by a slice, a transfer or a retain. Guard names that line."
                        + (Boolean.getBoolean(Settings.AGENT_PROPERTY)
                                ? "\n"
                                : " If the reader is still open, the allocator is closed too early.\n");
    }

    /**
     * Holds the list against {@code openBytes}, an exact count.
     *
     * @param ownFactories those that the program gave to roots with memory open
     */
    String coverage(long openBytes, Sampler sampler, List<String> ownFactories) {
        long unlistedBytes = openBytes - bytes();
        if (unlistedBytes <= 0) {
            return "  That is all the open memory" + (sampler.certainBytes() == 0 ? "" : ": sampling missed nothing")
                    + ".\n";
        }
        String unlisted = "  Not listed: " + size(unlistedBytes);
        if (!ownFactories.isEmpty()) {
            return unlisted + ". No buffer is traced in a root that has a manager factory of its own: "
                    + String.join(", ", ownFactories) + ".\n";
        }
        long estimateBytes =
                groups.stream().mapToLong(group -> group.weightBytes).sum() - bytes();
        if (sampler.hasMissed() && unlistedBytes <= 2 * estimateBytes + UNLUCKY_INTERVALS * sampler.intervalBytes()) {
            return unlisted + ". Sampling may have missed buffers smaller than "
                    + Units.formatBytes(sampler.certainBytes()) + "; -Dquiver.trace.sample=all records every one.\n";
        }
        return unlisted + (sampler.hasMissed() ? ", most of which is" : ", which is")
                + " a child allocator's reservation"
                + (Boolean.getBoolean(Settings.AGENT_PROPERTY)
                        ? ".\n"
                        : " or imported memory, as from the C data interface. Under the agent, imports are listed.\n");
    }

    private final class Group {
        private final Stack stack;
        private final SortedSet<String> threads = new TreeSet<>();
        private final SortedSet<String> owners = new TreeSet<>();
        private final Map<Stack, Integer> retains = new LinkedHashMap<>();
        private final Set<Stack> makers = new LinkedHashSet<>();
        private long count;
        private long bytes;
        private long weightBytes;
        private long oldestNanos;

        Group(Stack stack) {
            this.stack = stack;
        }

        void add(Sample sample, @Nullable BufferAllocator owner) {
            count++;
            bytes += sample.bytes();
            weightBytes += sample.weightBytes();
            oldestNanos = Math.max(oldestNanos, nowNanos - sample.bornNanos());
            threads.add(sample.thread());
            if (owner != null) {
                owners.add(String.valueOf(owner.getName()));
                References.unmatchedRetains(requireNonNull(sample.manager()))
                        .forEach(retain -> retains.merge(retain, 1, Integer::sum));
            }
            if (!stack.hasUserFrame()) {
                origins.apply(sample).ifPresent(makers::add);
            }
        }

        String print() {
            String estimate = weightBytes == bytes ? "" : " (a sample of about " + Units.formatBytes(weightBytes) + ")";
            return String.format(
                    Locale.ROOT,
                    "  %s in %s%s, age %s%.3f s, thread %s%s\n%s%s",
                    size(bytes),
                    Words.count(
                            count,
                            stack.foreignKind().map(kind -> kind + " buffer").orElse("buffer")),
                    estimate,
                    count == 1 ? "" : "up to ",
                    oldestNanos / 1e9,
                    quoted(threads),
                    owners.isEmpty() ? "" : ", owned by allocator " + quoted(owners),
                    stack.print(),
                    clues());
        }

        /** What else points at the user's line. */
        private String clues() {
            StringBuilder text = new StringBuilder();
            retains.entrySet().stream()
                    .limit(PRINTED_NAMES)
                    .forEach(retain -> text.append("  " + Words.count(retain.getValue(), "retain")
                            + " with no release\n" + retain.getKey().print()));
            makers.stream()
                    .limit(PRINTED_NAMES)
                    .forEach(maker -> text.append("  Their allocator was made\n" + maker.print()));
            return text.toString();
        }
    }

    private static String quoted(Collection<String> names) {
        String rest = names.size() > PRINTED_NAMES ? " and " + (names.size() - PRINTED_NAMES) + " more" : "";
        return names.stream().limit(PRINTED_NAMES).map(Words::quoted).collect(Collectors.joining(", ", "", rest));
    }
}
