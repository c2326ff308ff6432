package dev.quiver.internal;

import static java.util.Objects.requireNonNull;

import dev.quiver.PoolStatistics;
import dev.quiver.SettingsException;
import dev.quiver.internal.arrow.ArrowInternals;
import dev.quiver.internal.pool.ListedPool;
import dev.quiver.internal.settings.Allocators;
import dev.quiver.internal.settings.Settings;
import dev.quiver.internal.text.Notices;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolExhaustedException;
import dev.quiver.spi.PoolProvider;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.rounding.RoundingPolicy;
import org.jspecify.annotations.Nullable;

/** Settings put to work: the pool, the factory that Arrow calls, and the tracer. */
public final class Engine implements AutoCloseable {
    /** The roots from {@code Quiver.builder()}. */
    private static final Map<BufferAllocator, Engine> OF_ROOTS = Collections.synchronizedMap(new WeakHashMap<>());

    private static final AtomicBoolean ANY_TRACES = new AtomicBoolean();
    private static volatile @Nullable Engine global;

    private final String name;
    private final Settings settings;
    private final @Nullable PoolProvider provider;
    private final @Nullable ListedPool pool;
    private final Limits limits;
    private final @Nullable Tracer tracer;
    private final AllocationManager.Factory factory;

    /** @param standsIn whether its pool takes the place of one of Arrow's managers for the whole JVM */
    private Engine(Settings given, boolean standsIn) {
        settings = given.check();
        name = requireNonNull(settings.allocator());
        if (!settings.fastPaths().isEmpty() && !hasFastPaths(settings.fastPaths())) {
            Notices.once("quiver.fast does nothing here: it is a setting of the whole JVM, and needs"
                    + " -javaagent:quiver-agent.jar. In code, use FastCompression, FastChannels and FastFlight.");
        }

        Tracer.Provider tracing = PoolOpener.tracing(settings);
        if (tracing != null) {
            ANY_TRACES.set(true);
        }
        provider = Allocators.provider(name);
        settings.reportUnused(name);
        pool = provider == null ? null : openPool(provider, settings, standsIn);
        limits = new Limits(settings.limitBytes(), pool);
        try {
            AllocationManager.Factory plain = pool == null
                    ? ArrowInternals.stockFactory(name)
                    : PoolManager.factory(FillingPool.around(pool, settings.fill()), standsIn, settings.growsInPlace());
            tracer = tracing == null ? null : tracing.open(settings.trace(), name, pool, limits);
            factory = tracer == null ? plain : tracer.decorate(plain);
        } catch (RuntimeException | Error e) {
            if (pool != null) {
                pool.close();
            }
            throw e;
        }
    }

    /** The settings name an allocator. */
    public static Engine open(Settings settings) {
        Engine engine = new Engine(settings, false);
        if (engine.pool != null) {
            engine.pool.keep();
        }
        return engine;
    }

    /** The engine behind {@code Quiver.install()} and the agent, made from the environment and never closed. */
    public static synchronized Engine global() {
        Engine engine = global;
        if (engine == null) {
            engine = new Engine(inPlaceOfArrows(Settings.fromEnvironment()), true);
            global = engine;
            engine.closeWithArrow();
        }
        return engine;
    }

    public static Optional<Engine> globalIfOpen() {
        return Optional.ofNullable(global);
    }

    /** The engine that serves an allocator. */
    public static Optional<Engine> of(BufferAllocator allocator) {
        return Optional.ofNullable(OF_ROOTS.getOrDefault(allocator.getRoot(), global));
    }

    static boolean anyTraces() {
        return ANY_TRACES.get();
    }

    /** The allocator in force, also where Arrow chose it. */
    public String name() {
        return name;
    }

    public Settings settings() {
        return settings;
    }

    public AllocationManager.Factory factory() {
        return factory;
    }

    /** The listener for a root allocator whose program gave {@code own}. */
    public AllocationListener listener(AllocationListener own) {
        return tracer == null ? own : tracer.listener(own);
    }

    /** The program's listener, given one that {@link #listener} may have put before it. */
    public static AllocationListener ownListener(AllocationListener listener) {
        return listener instanceof Tracer.Listener traced ? traced.own() : listener;
    }

    /** The policy for a root allocator that would have had {@code own}. */
    public RoundingPolicy rounding(RoundingPolicy own) {
        return tracer == null
                ? own
                : askedBytes -> {
                    long bytes = own.getRoundedSize(askedBytes);
                    tracer.rounded(askedBytes, bytes);
                    return bytes;
                };
    }

    /** For a policy that is not wrapped, because the program can ask for it. */
    public void rounded(long askedBytes, long bytes) {
        if (tracer != null) {
            tracer.rounded(askedBytes, bytes);
        }
    }

    public void rootCreated(BufferAllocator root) {
        if (!equals(global)) {
            OF_ROOTS.put(root, this);
        }
        if (tracer != null) {
            tracer.rootCreated(root);
        }
    }

    /** Called before an allocator closes. */
    public void closing(BufferAllocator allocator) {
        if (tracer != null) {
            tracer.closing(allocator);
        }
    }

    @Nullable
    Tracer tracer() {
        return tracer;
    }

    Limits limits() {
        return limits;
    }

    /** False under Arrow's own managers. */
    public boolean hasPool() {
        return pool != null;
    }

    public @Nullable Pool pool() {
        return pool;
    }

    public PoolStatistics statistics() {
        return pool == null ? PoolStatistics.NONE : pool.statistics();
    }

    public PoolStatistics quickStatistics() {
        return pool == null ? PoolStatistics.NONE : pool.quickStatistics();
    }

    public void trim() {
        if (pool != null) {
            pool.trim();
        }
    }

    @Override
    public void close() {
        OF_ROOTS.values().remove(this);
        try {
            if (tracer != null) {
                tracer.close();
            }
        } finally {
            if (pool != null) {
                pool.close();
            }
        }
    }

    private static boolean hasFastPaths(List<String> paths) {
        return Boolean.getBoolean(Settings.AGENT_PROPERTY)
                && Settings.fromEnvironment().fastPaths().containsAll(paths);
    }

    private static ListedPool openPool(PoolProvider provider, Settings settings, boolean standsIn) {
        try {
            return PoolOpener.open(provider, settings, standsIn);
        } catch (PoolExhaustedException e) {
            throw new OutOfMemoryException(e.getMessage(), e);
        }
    }

    /** The agent loads most pools apart from Arrow, so they outlive a job's class loader and must end with it. */
    private void closeWithArrow() {
        if (pool != null
                && provider != null
                && provider.getClass().getClassLoader() == Pool.class.getClassLoader()
                && Pool.class.getClassLoader() != Engine.class.getClassLoader()
                && AllocationManager.class.getClassLoader() != ClassLoader.getSystemClassLoader()) {
            pool.closeAfter(Engine.class);
        }
    }

    /** With the allocator and the cap that Arrow would have had, as far as the user has chosen none. */
    private static Settings inPlaceOfArrows(Settings given) {
        String stock = ArrowInternals.arrowsChoice();
        if (given.allocator() != null) {
            return Allocators.NETTY.equals(stock) ? given.cappedAsNetty() : given;
        }
        if (stock == null) {
            throw new SettingsException("No allocator is named, and Arrow finds none of its own. Set -D"
                    + Settings.ALLOCATOR_PROPERTY + "=Arena, or add arrow-memory-netty to the class path.");
        }
        return given.withSpec(stock);
    }
}
