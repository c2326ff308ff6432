package dev.quiver.tracing.internal;

import dev.quiver.internal.diagnostics.Stack;
import dev.quiver.internal.diagnostics.Words;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Where each open reader and Flight stream was opened, as the agent tells it. Their buffers are allocated elsewhere, often on
 * another thread. A JDBC statement is a stream too.
 */
public final class Openers {
    /** What was opened. */
    public enum Kind {
        READER,
        STREAM
    }

    private record Opening(Kind kind, Stack stack) {}

    /** The counts outlive their objects, since one that the program has dropped is just what a report is after. */
    private static final Map<BufferAllocator, Map<Opening, AtomicLong>> COUNTS = new WeakHashMap<>();

    private static final Map<Object, AtomicLong> OPEN = new WeakHashMap<>();

    private Openers() {}

    /** Each constructor of the object calls this. */
    public static void opened(Object opened, Kind kind, BufferAllocator allocator) {
        Opening opening = new Opening(kind, Stack.toSite());
        synchronized (OPEN) {
            if (!OPEN.containsKey(opened)) {
                AtomicLong count = COUNTS.computeIfAbsent(allocator, key -> new HashMap<>())
                        .computeIfAbsent(opening, key -> new AtomicLong());
                count.incrementAndGet();
                OPEN.put(opened, count);
            }
        }
    }

    public static void closed(Object closed) {
        synchronized (OPEN) {
            AtomicLong count = OPEN.remove(closed);
            if (count != null) {
                count.decrementAndGet();
            }
        }
    }

    /** Those that are open on the allocators or their descendants, by line; empty if there are none. */
    static String print(Set<BufferAllocator> allocators) {
        return under(allocators).entrySet().stream()
                .sorted(Map.Entry.<Opening, Long>comparingByValue().reversed())
                .limit(LeakReport.PRINTED_STACKS)
                .map(line -> "  "
                        + Words.count(line.getValue(), line.getKey().kind == Kind.READER ? "reader" : "Flight stream")
                        + " still open: never closed, or the allocator is closed too early. Opened\n"
                        + line.getKey().stack.print())
                .collect(Collectors.joining());
    }

    static long readers(Set<BufferAllocator> allocators) {
        return under(allocators).entrySet().stream()
                .filter(line -> line.getKey().kind == Kind.READER)
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    private static Map<Opening, Long> under(Set<BufferAllocator> allocators) {
        Map<Opening, Long> open = new HashMap<>();
        synchronized (OPEN) {
            COUNTS.forEach((allocator, counts) -> {
                if (Roots.isUnder(allocator, allocators)) {
                    counts.forEach((opening, count) -> open.merge(opening, count.get(), Long::sum));
                }
            });
        }
        open.values().removeIf(count -> count == 0);
        return open;
    }
}
