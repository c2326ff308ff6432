package dev.quiver.tracing.internal;

import static dev.quiver.internal.Words.quoted;
import static dev.quiver.internal.Words.size;
import static java.util.Objects.requireNonNull;

import dev.quiver.internal.Bypass;
import dev.quiver.internal.Findings;
import dev.quiver.internal.Stack;
import dev.quiver.internal.Throttle;
import dev.quiver.internal.Verdict;
import dev.quiver.internal.Words;
import dev.quiver.internal.os.AfterHooks;
import dev.quiver.internal.text.Units;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** The {@code leaks} tracer: reports who holds the memory as an allocator closes, as one refuses, and at exit. */
final class Leaks {
    /** A server meets the same trouble on every request. */
    private static final int REPORTS_AT_ONCE = 3;

    /** At a refusal, the reader wants the hog and not the whole list. */
    private static final int HOLDERS = 3;

    /** Those that are due at exit. They are checked together, so that none says "no leaks" beside another's leak. */
    private static final Set<Leaks> RUNNING = new LinkedHashSet<>();

    private static @Nullable Runnable cancelExit;
    private static volatile boolean anyFound;

    final Origins origins = new Origins();

    private final Sampler sampler;
    private final Roots roots;
    private final @Nullable Path directory;
    private final Throttle closes = new Throttle(REPORTS_AT_ONCE);
    private final Throttle refusals = new Throttle(REPORTS_AT_ONCE);
    private volatile boolean told;

    /** @param directory null where nobody asked for this tracer, so that it leaves no file and says only what is wrong */
    Leaks(Sampler sampler, Roots roots, @Nullable Path directory) {
        this.sampler = sampler;
        this.roots = roots;
        this.directory = directory;
    }

    /** The whole report, for a caller who asked. */
    String report(List<BufferAllocator> allocators) {
        return text(allocators, "now").apply(Integer.MAX_VALUE);
    }

    void begin() {
        synchronized (RUNNING) {
            if (RUNNING.isEmpty()) {
                cancelExit = AfterHooks.register(Leaks::exit);
            }
            RUNNING.add(this);
        }
        Verdict.BEGUN.tell("");
    }

    void end() {
        synchronized (RUNNING) {
            if (!RUNNING.remove(this)) {
                return;
            }
            if (RUNNING.isEmpty()) {
                requireNonNull(cancelExit).run();
            }
        }
        Verdict.ENDED.tell("");
    }

    void closing(BufferAllocator allocator) {
        List<BufferAllocator> one = List.of(allocator);
        if (allocator.getParentAllocator() == null) {
            // An allocator can be closed again.
            if ((roots.remove(allocator) || origins.of(allocator).isPresent())
                    && hasLeaked(one, "as a root allocator closes")) {
                closes.print(() -> publish(one, "as a root allocator closes"));
            }
        } else if (allocator.getAllocatedMemory() > 0 && origins.of(allocator).isPresent()) {
            String when = "as the allocator " + quoted(allocator.getName()) + " closes";
            if (hasLeaked(one, when)) {
                closes.print(() -> "leak: " + text(one, when).apply(LeakReport.PRINTED_STACKS));
            }
        }
        origins.closed(allocator);
    }

    private static void exit() {
        List<Leaks> all;
        synchronized (RUNNING) {
            all = List.copyOf(RUNNING);
        }
        Findings.search();
        for (Leaks leaks : all) {
            Set<BufferAllocator> open = leaks.origins.openRoots();
            open.addAll(leaks.roots.all());
            if (leaks.hasLeaked(open, "at exit")) {
                System.err.print("quiver: " + leaks.publish(open, "at exit"));
            }
            leaks.end();
        }
        if (!anyFound && all.stream().anyMatch(leaks -> leaks.directory != null)) {
            Output.say("no leaks: every buffer was closed.");
        }
    }

    /** Arrow's limit on {@code full} has stopped an allocation. */
    void refused(BufferAllocator full, long bytes) {
        Throwable asker = new Throwable();
        refusals.print(() -> refusal(
                "the allocator " + quoted(full.getName()) + ", whose limit is " + Units.formatBytes(full.getLimit())
                        + ",",
                bytes,
                asker,
                List.of(full)));
    }

    /** The pool or manager has no more. */
    void exhausted(String pool, long bytes) {
        Throwable asker = new Throwable();
        refusals.print(() -> refusal("the pool " + pool, bytes, asker, roots.all()));
    }

    private String refusal(String who, long bytes, Throwable asker, List<BufferAllocator> holders) {
        String children = holders.stream()
                .flatMap(holder -> holder.getChildAllocators().stream())
                .map(child -> new Share(child.getName(), child.getAllocatedMemory()))
                .filter(share -> share.bytes > 0)
                .sorted(Comparator.comparingLong(Share::bytes).reversed())
                .limit(HOLDERS)
                .map(share -> quoted(share.name) + " " + Units.formatBytes(share.bytes))
                .collect(Collectors.joining(", "));
        return who + " refused " + size(bytes) + " to " + Stack.of(asker).site() + "\n"
                + (children.isEmpty() ? "" : "  Its largest child allocators: " + children + "\n")
                + "  Its largest holders:\n" + under(holders).print(HOLDERS);
    }

    private record Share(String name, long bytes) {}

    /** Whether there is anything to report. Only open bytes fail a run, and not an empty child that was left open. */
    private boolean hasLeaked(Collection<BufferAllocator> allocators, String when) {
        boolean open = openBytes(allocators) > 0;
        if (open && !told && Verdict.isWanted()) {
            told = true;
            Verdict.FAILED.tell("leak: " + text(allocators, when).apply(1));
        }
        boolean leaked =
                open || (directory != null && !origins.printChildren(allocators).isEmpty());
        if (leaked) {
            anyFound = true;
        }
        return leaked;
    }

    /** Saves all the stacks, and returns the largest to print. */
    private String publish(Collection<BufferAllocator> allocators, String when) {
        IntFunction<String> text = text(allocators, when);
        String report = "leak: " + text.apply(LeakReport.PRINTED_STACKS);
        if (directory == null) {
            return report;
        }
        String saved;
        try {
            Path file = Files.writeString(Output.createFile(directory, "-leaks.txt"), text.apply(Integer.MAX_VALUE));
            saved = "the leak report is in " + file.toAbsolutePath();
        } catch (IOException e) {
            saved = "the leak report was not saved (" + e + "). Point quiver.trace.dir at another folder.";
        }
        return report + "quiver: " + Words.printable(saved) + "\n";
    }

    private LeakReport under(Collection<BufferAllocator> allocators) {
        Set<BufferAllocator> wanted = new HashSet<>(allocators);
        return new LeakReport(
                sampler.open().stream()
                        .filter(sample -> Roots.isUnder(sample.owner(), wanted))
                        .toList(),
                origins::of);
    }

    /** The report of this moment, given how many stacks to print. */
    private IntFunction<String> text(Collection<BufferAllocator> allocators, String when) {
        long openBytes = openBytes(allocators);
        String children = origins.printChildren(allocators);
        LeakReport report = under(allocators);
        Set<BufferAllocator> wanted = new HashSet<>(allocators);
        String openers = Openers.print(wanted);
        String retained = report.retained(Openers.readers(wanted));
        // Where the buffers name no line of the user's, the openers do, and come first.
        boolean named = report.count() > 0 && report.largest().hasUserFrame();
        List<String> ownFactories = allocators.stream()
                .filter(allocator -> allocator.getAllocatedMemory() > 0)
                .flatMap(allocator -> Bypass.ownFactory(allocator).stream())
                .distinct()
                .toList();
        return maxStacks -> openBytes == 0
                ? "no buffer is open " + when + "\n" + children
                : size(openBytes) + " open " + when + "\n"
                        + (named ? report.print(maxStacks) + openers : openers + report.print(maxStacks)) + retained
                        + report.coverage(openBytes, sampler, ownFactories) + children;
    }

    private static long openBytes(Collection<BufferAllocator> allocators) {
        return allocators.stream()
                .mapToLong(BufferAllocator::getAllocatedMemory)
                .sum();
    }
}
