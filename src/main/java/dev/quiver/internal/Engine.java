package dev.quiver.internal;

import dev.quiver.PoolStatistics;
import dev.quiver.SettingsException;
import dev.quiver.internal.arrow.ArrowInternals;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolExhaustedException;
import dev.quiver.spi.PoolProvider;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.WeakHashMap;
import java.util.function.UnaryOperator;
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

    private static volatile boolean anyTraces;
    private static volatile @Nullable Engine global;
    private static volatile @Nullable UnaryOperator<AllocationManager.Factory> decorator;

    private final String name;
    private final Settings settings;
    private final @Nullable Pool pool;
    private final @Nullable Tracer tracer;
    private final AllocationManager.Factory factory;

    private Engine(Settings settings) {
        this.settings = settings;
        String named = settings.allocator();
        name = named == null ? arrowsChoice() : named;
        Tracer.Provider tracing = settings.trace().modes().isEmpty() ? null : tracing();
        PoolProvider provider = Allocators.provider(name);
        settings.reportUnused(name);
        pool = provider == null ? null : openPool(provider, settings);
        try {
            AllocationManager.Factory plain =
                    pool == null ? ArrowInternals.stockFactory(name) : PoolManager.factory(pool);
            tracer = tracing == null ? null : tracing.open(settings.trace(), name, pool);
            AllocationManager.Factory traced = tracer == null ? plain : tracer.decorate(plain);
            UnaryOperator<AllocationManager.Factory> outer = decorator;
            factory = outer == null ? traced : outer.apply(traced);
        } catch (RuntimeException | Error e) {
            if (pool != null) {
                pool.close();
            }
            throw e;
        }
    }

    public static Engine open(Settings settings) {
        if (!settings.fastPaths().isEmpty() && !hasFastPaths(settings.fastPaths())) {
            Notices.once("quiver.fast does nothing here: it is a setting of the whole JVM, and needs"
                    + " -javaagent:quiver-agent.jar. In code, use FastCompression, FastChannels and FastFlight.");
        }
        if (!settings.trace().modes().isEmpty()) {
            anyTraces = true;
        }
        return new Engine(settings.check());
    }

    /** The engine behind {@code Quiver.install()} and the agent, made from the environment and never closed. */
    public static synchronized Engine global() {
        Engine engine = global;
        if (engine == null) {
            engine = open(Settings.fromEnvironment());
            global = engine;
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
        return anyTraces;
    }

    /** Decorates the factory of every later engine, so that the JUnit extension sees the allocators of a test. */
    public static void decorateAll(UnaryOperator<AllocationManager.Factory> outer) {
        decorator = outer;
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

    /** The policy for a root allocator that would have had {@code own}. */
    public RoundingPolicy rounding(RoundingPolicy own) {
        return tracer == null ? own : tracer.rounding(own);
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

    /** False under Arrow's own managers. */
    public boolean hasPool() {
        return pool != null;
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

    private static Pool openPool(PoolProvider provider, Settings settings) {
        try {
            return FillingPool.around(provider.create(settings), settings.fill());
        } catch (PoolExhaustedException e) {
            throw new OutOfMemoryException(e.getMessage(), e);
        }
    }

    private static String arrowsChoice() {
        String name = ArrowInternals.arrowsChoice();
        if (name == null) {
            throw new SettingsException("No allocator is named, and Arrow finds none of its own. Set -D"
                    + Settings.ALLOCATOR_PROPERTY + "=Arena, or add arrow-memory-netty to the class path.");
        }
        return name;
    }

    private static Tracer.Provider tracing() {
        // Where the program brings the core without this module, the agent offers it through the context loader.
        return ServiceLoader.load(Tracer.Provider.class, Engine.class.getClassLoader())
                .findFirst()
                .or(() -> ServiceLoader.load(Tracer.Provider.class).findFirst())
                .orElseThrow(() -> new SettingsException("quiver.trace needs quiver-tracing on the class path."));
    }
}
