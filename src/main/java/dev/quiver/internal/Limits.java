package dev.quiver.internal;

import dev.quiver.internal.arrow.ArrowInternals;
import dev.quiver.internal.pool.ListedPool;
import dev.quiver.internal.settings.Allocators;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.AllocationOutcome;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** What the metrics say of limits: the pool's, and Arrow's own on its allocators. */
public final class Limits implements AllocationListener {
    private final long poolLimitBytes;
    private final @Nullable ListedPool pool;
    private final LongAdder arrowsRefusals = new LongAdder();

    Limits(long poolLimitBytes, @Nullable ListedPool pool) {
        this.poolLimitBytes = pool == null ? Long.MAX_VALUE : poolLimitBytes;
        this.pool = pool;
    }

    /** Those of an allocator. From now on they count Arrow's refusals in it and its descendants, but for those with a listener of the program's. */
    public static Limits of(BufferAllocator root) {
        Limits limits = Engine.of(root).map(Engine::limits).orElseGet(() -> new Limits(Long.MAX_VALUE, null));
        Stream.concat(Stream.of(root), descendants(List.of(root)).stream())
                .forEach(allocator -> ArrowInternals.changeListener(allocator, own -> own == NOOP ? limits : own));
        return limits;
    }

    /** The lower of the pool's limit and the roots' together; empty where there is none. */
    public OptionalLong limitBytes(Collection<BufferAllocator> roots) {
        // A double, whose conversion stops at the largest long.
        long arrowsBytes = roots.isEmpty()
                ? Long.MAX_VALUE
                : (long) roots.stream().mapToDouble(BufferAllocator::getLimit).sum();
        long bytes = Math.min(poolLimitBytes, arrowsBytes);
        return bytes == Long.MAX_VALUE ? OptionalLong.empty() : OptionalLong.of(bytes);
    }

    public long refusals() {
        return arrowsRefusals.sum() + (pool == null ? 0 : pool.refusals());
    }

    @Override
    public boolean onFailedAllocation(long size, AllocationOutcome outcome) {
        arrowsRefusals.increment();
        return false;
    }

    /** The program's own, at any depth. */
    public static List<BufferAllocator> descendants(Collection<BufferAllocator> parents) {
        List<BufferAllocator> all = new ArrayList<>(parents);
        for (int index = 0; index < all.size(); index++) {
            all.get(index).getChildAllocators().stream()
                    .filter(child -> !Allocators.NETWORK.equals(child.getName()))
                    .forEach(all::add);
        }
        return all.subList(parents.size(), all.size());
    }
}
