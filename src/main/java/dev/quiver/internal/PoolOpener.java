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

    /** A user's own pool is counted only where something reads the count, as it costs each allocation some time. */
    static ListedPool open(PoolProvider provider, Settings settings, boolean standsIn) {
        Pool pool = provider.create(settings);
        boolean capped = standsIn || settings.limitIsShared();
        if (!(pool instanceof Metered) && (capped || !settings.trace().modes().isEmpty())) {
            pool = new MeteredPool(provider.name(), pool, capped ? Cap.of(settings) : new Cap(Long.MAX_VALUE, null));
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
