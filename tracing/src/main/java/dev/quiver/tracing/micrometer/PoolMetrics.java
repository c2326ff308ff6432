package dev.quiver.tracing.micrometer;

import dev.quiver.PoolStatistics;
import dev.quiver.Quiver;
import dev.quiver.QuiverAllocator;
import dev.quiver.tracing.internal.ArrowFigures;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.arrow.memory.BufferAllocator;

/** Publishes the {@link PoolStatistics} behind an allocator as meters named {@code quiver.pool.*}. */
public final class PoolMetrics implements MeterBinder {
    private final BufferAllocator root;
    private final Tags tags;

    /**
     * Meters for the pool that serves {@code allocator}: its own if {@code Quiver.builder()} made it, and otherwise the
     * one that {@code Quiver.install()} or the agent made. They do not keep the allocator alive.
     *
     * @param tags keys and values in turn, which tell several pools in one registry apart
     */
    public PoolMetrics(BufferAllocator allocator, String... tags) {
        this.root = allocator.getRoot();
        this.tags = Tags.of(tags);
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        gauge(registry, "live", "Bytes in buffers that are in use", PoolStatistics::liveBytes);
        gauge(registry, "idle", "Bytes held and not in use", PoolStatistics::idleBytes);
        gauge(registry, "held", "Bytes taken from the system", PoolStatistics::heldBytes);
        gauge(registry, "peak", "The most bytes ever held", PoolStatistics::peakBytes);
        gauge(registry, "huge", "Held bytes that huge pages back", PoolStatistics::hugePageBytes);
        counter(registry, "allocations", "Buffers handed out", PoolStatistics::allocations);
        counter(registry, "reuses", "Buffers that needed no new memory", PoolStatistics::reusedAllocations);
        counter(registry, "syscalls", "Calls made to get or return memory", PoolStatistics::systemCalls);
    }

    private void gauge(MeterRegistry registry, String name, String description, ToLongFunction<PoolStatistics> figure) {
        Gauge.builder("quiver.pool." + name, root, allocator -> (double) figure.applyAsLong(statistics(allocator)))
                .description(description)
                .baseUnit(BaseUnits.BYTES)
                .tags(tags)
                .register(registry);
    }

    private void counter(
            MeterRegistry registry, String name, String description, ToLongFunction<PoolStatistics> figure) {
        FunctionCounter.builder(
                        "quiver.pool." + name, root, allocator -> (double) figure.applyAsLong(statistics(allocator)))
                .description(description)
                .tags(tags)
                .register(registry);
    }

    private static PoolStatistics statistics(BufferAllocator root) {
        PoolStatistics pool = root instanceof QuiverAllocator own
                ? own.statistics()
                : Quiver.statistics().orElse(PoolStatistics.NONE);
        return pool.equals(PoolStatistics.NONE) ? ArrowFigures.of(List.of(root)) : pool;
    }
}
