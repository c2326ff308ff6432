package dev.quiver.agent.attach;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** The readers, or the Flight streams, that are opened during a watch and not closed. It runs on the program's threads. */
final class Openings {
    /** For each tick, as for buffers. */
    private static final int STACKS_PER_TICK = 40;

    /** Bounds what a leak adds to the program's heap. */
    private static final int MOST_OPEN = 1000;

    private final String kind;
    private final String arrowPackage;
    private final Map<Object, Throwable> origins = new WeakHashMap<>();

    /** These outlive their objects, since one that the program has dropped is a leak too. */
    private final Set<Throwable> open = new HashSet<>();

    private int takenInTick;
    private boolean skipped;

    Openings(String kind, String arrowPackage) {
        this.kind = kind;
        this.arrowPackage = arrowPackage;
    }

    /** Each constructor of the object calls this. */
    synchronized @Nullable Object opened(@Nullable Object opened, @Nullable Object unused) {
        if (takenInTick >= STACKS_PER_TICK || open.size() >= MOST_OPEN) {
            skipped = true;
        } else if (!origins.containsKey(opened)) {
            takenInTick++;
            Throwable origin = new Throwable();
            origins.put(opened, origin);
            open.add(origin);
        }
        return opened;
    }

    synchronized @Nullable Object closed(@Nullable Object closed, @Nullable Object unused) {
        open.remove(origins.remove(closed));
        return closed;
    }

    synchronized void tick() {
        takenInTick = 0;
    }

    synchronized List<Map<String, Object>> rows() {
        Map<List<StackTraceElement>, Long> counts = new HashMap<>();
        open.forEach(origin -> counts.merge(List.of(origin.getStackTrace()), 1L, Long::sum));
        return counts.entrySet().stream()
                .map(stack -> Map.of(
                        "kind",
                        kind,
                        "frames",
                        stack.getKey(),
                        "arrowPackage",
                        arrowPackage,
                        "count",
                        stack.getValue(),
                        "skipped",
                        skipped))
                .toList();
    }
}
