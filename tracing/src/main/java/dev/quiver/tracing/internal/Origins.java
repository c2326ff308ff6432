package dev.quiver.tracing.internal;

import dev.quiver.internal.Limits;
import dev.quiver.internal.diagnostics.Stack;
import dev.quiver.internal.diagnostics.Words;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;

/** Where each open allocator was made. Children that are never closed hold no buffer, but their parent keeps them. */
final class Origins {
    /** More than any server has calls in flight. A site is named at this count, and at each tenfold. */
    private static final long SUSPICIOUS_COUNT = 10_000;

    private static final class Site {
        final Stack stack;
        long open;
        long nextNoticeAt = SUSPICIOUS_COUNT;

        Site(Stack stack) {
            this.stack = stack;
        }
    }

    private final Map<Stack, Site> sites = new HashMap<>();
    private final Map<BufferAllocator, Site> made = new WeakHashMap<>();

    void created(BufferAllocator allocator) {
        Stack stack = Stack.toSite();
        long open;
        synchronized (this) {
            Site site = sites.computeIfAbsent(stack, Site::new);
            made.put(allocator, site);
            if (allocator.getParentAllocator() == null || ++site.open < site.nextNoticeAt) {
                return;
            }
            open = site.open;
            site.nextNoticeAt *= 10;
        }
        System.err.print("quiver: " + Words.count(open, "child allocator") + " from one line are open. If each should"
                + " have been closed, that is a leak.\n" + stack.print());
    }

    synchronized void closed(BufferAllocator allocator) {
        Site site = made.remove(allocator);
        if (site != null && allocator.getParentAllocator() != null) {
            site.open--;
        }
    }

    synchronized Optional<Stack> of(BufferAllocator allocator) {
        return Optional.ofNullable(made.get(allocator)).map(site -> site.stack);
    }

    /** The open descendants of those allocators, by site; empty if there are none. */
    synchronized String printChildren(Collection<BufferAllocator> parents) {
        Map<Optional<Stack>, Long> counts = new HashMap<>();
        Limits.descendants(parents).forEach(child -> counts.merge(of(child), 1L, Long::sum));
        return counts.entrySet().stream()
                .sorted(Map.Entry.<Optional<Stack>, Long>comparingByValue().reversed())
                .limit(LeakReport.PRINTED_STACKS)
                .map(site -> "  " + Words.count(site.getValue(), "child allocator") + " not closed\n"
                        + site.getKey().map(Stack::print).orElse(""))
                .collect(Collectors.joining());
    }

    synchronized Set<BufferAllocator> openRoots() {
        return made.keySet().stream()
                .filter(allocator -> allocator.getParentAllocator() == null)
                .collect(Collectors.toSet());
    }
}
