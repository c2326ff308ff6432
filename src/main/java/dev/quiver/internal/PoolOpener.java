package dev.quiver.internal;

import dev.quiver.SettingsException;
import dev.quiver.internal.pool.Cap;
import dev.quiver.internal.pool.ListedPool;
import dev.quiver.internal.pool.Metered;
import dev.quiver.internal.pool.MeteredPool;
import dev.quiver.internal.settings.Allocators;
import dev.quiver.internal.settings.Settings;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolProvider;
import java.util.Optional;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Finds and opens what settings name. It loads no Arrow class. */
final class PoolOpener {
    private PoolOpener() {}

    /** @param metered whether a user's own pool is to be counted in the gauges though it shares no limit */
    static ListedPool open(PoolProvider provider, Settings settings, boolean metered) {
        Pool pool = provider.create(settings);
        if (!(pool instanceof Metered) && (metered || settings.limitIsShared())) {
            pool = new MeteredPool(provider.name(), pool, Cap.of(settings));
        }
        return ListedPool.of(pool, settings);
    }

    /** Null where nothing is to be traced. */
    static Tracer.@Nullable Provider tracing(Settings settings) {
        if (settings.trace().modes().isEmpty()) {
            return null;
        }
        return Allocators.loaders().stream()
                .map(PoolOpener::tracingIn)
                .flatMap(Optional::stream)
                .findFirst()
                .or(PoolOpener::agentsTracing)
                .orElseThrow(() -> new SettingsException("quiver.trace needs quiver-tracing on the class path."));
    }

    private static Optional<Tracer.Provider> tracingIn(ClassLoader loader) {
        return ServiceLoader.load(Tracer.Provider.class, loader).findFirst();
    }

    /** The agent lends its own as Arrow starts, which in this program may be never. */
    private static Optional<Tracer.Provider> agentsTracing() {
        try {
            ClassLoader lent = (ClassLoader) ClassLoader.getSystemClassLoader()
                    .loadClass("dev.quiver.agent.Agent")
                    .getMethod("payloadUnder", ClassLoader.class)
                    .invoke(null, PoolOpener.class.getClassLoader());
            Allocators.alsoSearch(lent);
            return tracingIn(lent);
        } catch (ReflectiveOperationException e) {
            return Optional.empty();
        }
    }
}
