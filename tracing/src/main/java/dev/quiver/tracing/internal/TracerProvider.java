package dev.quiver.tracing.internal;

import dev.quiver.internal.Limits;
import dev.quiver.internal.Tracer;
import dev.quiver.internal.settings.TraceSettings;
import dev.quiver.spi.Pool;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The service that the core looks for. */
public final class TracerProvider implements Tracer.Provider {
    @Override
    public Tracer open(TraceSettings settings, String allocator, @Nullable Pool pool, Limits limits) {
        return ArrowTracer.start(settings, allocator, pool, limits);
    }

    @Override
    public Pool around(Pool pool, TraceSettings settings, String allocator, long limitBytes, LongSupplier refusals) {
        return TracedPool.start(pool, settings, allocator, limitBytes, refusals);
    }
}
