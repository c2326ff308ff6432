package dev.quiver.tracing.micrometer;

import dev.quiver.PoolStatistics;
import dev.quiver.Quiver;
import dev.quiver.QuiverAllocator;
import dev.quiver.internal.ArrowFigures;
import dev.quiver.internal.Engine;
import dev.quiver.internal.Limits;
import dev.quiver.tracing.internal.HugePageGauge;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.function.ToDoubleFunction;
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
        HugePageGauge hugePages = new HugePageGauge(System::nanoTime);
        gauge(registry, "live", "Bytes in buffers that are in use", of(PoolStatistics::liveBytes));
        gauge(registry, "idle", "Bytes held and not in use", of(PoolStatistics::idleBytes));
        gauge(registry, "held", "Bytes taken from the system", of(PoolStatistics::heldBytes));
        gauge(registry, "peak", "The most bytes ever held", of(PoolStatistics::peakBytes));
        gauge(registry, "huge", "Held bytes that huge pages back", allocator ->
                (double) hugePages.bytes(quickStatistics(allocator), () -> statistics(allocator)));
        counter(registry, "allocations", "Buffers handed out", of(PoolStatistics::allocations));
        counter(registry, "reuses", "Buffers that needed no new memory", of(PoolStatistics::reusedAllocations));
        counter(registry, "syscalls", "Calls made to get or return memory", of(PoolStatistics::systemCalls));
        Limits limits = Limits.of(root);
        gauge(
                registry,
                "limit",
                "The lower of the pool's limit and Arrow's",
                allocator -> limits.limitBytes(List.of(allocator)).stream()
                        .asDoubleStream()
                        .findAny()
                        .orElse(Double.NaN));
        counter(registry, "refusals", "Allocations that were refused", allocator -> (double) limits.refusals());
        Gauge.builder(
                        "quiver.pool.children",
                        root,
                        allocator -> Limits.descendants(List.of(allocator)).size())
                .description("Open child allocators")
                .tags(tags)
                .register(registry);
    }

    private void gauge(
            MeterRegistry registry, String name, String description, ToDoubleFunction<BufferAllocator> figure) {
        Gauge.builder("quiver.pool." + name, root, figure)
                .description(description)
                .baseUnit(BaseUnits.BYTES)
                .tags(tags)
                .register(registry);
    }

    private void counter(
            MeterRegistry registry, String name, String description, ToDoubleFunction<BufferAllocator> figure) {
        FunctionCounter.builder("quiver.pool." + name, root, figure)
                .description(description)
                .tags(tags)
                .register(registry);
    }

    private static ToDoubleFunction<BufferAllocator> of(ToLongFunction<PoolStatistics> figure) {
        return root -> (double) figure.applyAsLong(quickStatistics(root));
    }

    private static PoolStatistics quickStatistics(BufferAllocator root) {
        PoolStatistics pool = root instanceof QuiverAllocator own
                ? own.quickStatistics()
                : Engine.globalIfOpen().map(Engine::quickStatistics).orElse(PoolStatistics.NONE);
        return pool.equals(PoolStatistics.NONE) ? ArrowFigures.of(List.of(root)) : pool;
    }

    private static PoolStatistics statistics(BufferAllocator root) {
        return root instanceof QuiverAllocator own
                ? own.statistics()
                : Quiver.statistics().orElse(PoolStatistics.NONE);
    }
}
