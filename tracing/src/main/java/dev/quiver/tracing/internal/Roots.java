package dev.quiver.tracing.internal;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * The root allocators that have memory open. Their own counts are exact, and so tell what sampling has missed.
 *
 * <p>They are held strongly, since a root that the program has dropped with buffers open is just what a leak report
 * is after. Empty ones are let go now and then, and come back with their next allocation.
 */
final class Roots {
    /** Most programs have one root; this spares those with a few from any pruning. */
    private static final int FIRST_PRUNING_AT = 16;

    private final Set<BufferAllocator> roots = ConcurrentHashMap.newKeySet();
    private int nextPruningAt = FIRST_PRUNING_AT;

    /** A member of the set, if not null. With one root, it spares each allocation a lookup. */
    private volatile @Nullable BufferAllocator newest;

    /** Called for every allocation, after Arrow has counted its bytes. */
    @SuppressWarnings("ReferenceEquality")
    void note(BufferAllocator allocator) {
        BufferAllocator root = allocator.getRoot();
        if (root != newest && !roots.contains(root)) {
            add(root);
        }
    }

    boolean contains(BufferAllocator root) {
        return roots.contains(root);
    }

    /** Whether the allocator is one of the others, or a descendant. */
    static boolean isUnder(@Nullable BufferAllocator allocator, Set<BufferAllocator> others) {
        return allocator != null && (others.contains(allocator) || isUnder(allocator.getParentAllocator(), others));
    }

    /** Forgets a root, and says whether it was known. */
    synchronized boolean remove(BufferAllocator root) {
        newest = null;
        return roots.remove(root);
    }

    synchronized List<BufferAllocator> all() {
        return List.copyOf(roots);
    }

    private synchronized void add(BufferAllocator root) {
        if (roots.size() >= nextPruningAt) {
            for (BufferAllocator known : all()) {
                // Removed before the test, so that a thread that allocates meanwhile either counts or adds it again.
                remove(known);
                if (known.getAllocatedMemory() > 0) {
                    roots.add(known);
                }
            }
            nextPruningAt = Math.max(FIRST_PRUNING_AT, 2 * roots.size());
        }
        roots.add(root);
        newest = root;
    }
}
