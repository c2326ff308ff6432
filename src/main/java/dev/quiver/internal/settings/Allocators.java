package dev.quiver.internal.settings;

import dev.quiver.SettingsException;
import dev.quiver.internal.arrow.ArrowInternals;
import dev.quiver.spi.PoolProvider;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The allocators that can be named: Arrow's own two, and every {@link PoolProvider}. Loads no Arrow class. */
public final class Allocators {
    public static final String NETTY = ArrowInternals.NETTY;
    public static final String UNSAFE = ArrowInternals.UNSAFE;
    public static final String GUARD = "Guard";

    /** The Arrow allocator that the agent makes for gRPC's buffers, and never closes. */
    public static final String NETWORK = "quiver-grpc";

    private static final List<String> PRELOADED = List.of("jemalloc", "mimalloc", "tcmalloc");

    private static volatile @Nullable ClassLoader agents;

    /** Spares each new pool the search. Other loaders must stay free to go, and a name that is missing may yet be added. */
    private static volatile Map<String, PoolProvider> ofOwnLoader = Map.of();

    private Allocators() {}

    /** Lets a core that the program ships find the pools and the tracer that only the agent has. */
    public static void alsoSearch(ClassLoader loader) {
        agents = loader;
    }

    /** Where services are looked for, in order. */
    public static Set<ClassLoader> loaders() {
        Set<ClassLoader> loaders = new LinkedHashSet<>();
        loaders.add(Allocators.class.getClassLoader());
        for (ClassLoader other :
                new ClassLoader[] {agents, Thread.currentThread().getContextClassLoader()}) {
            if (other != null && !loaders.contains(other) && seesThisCore(other)) {
                loaders.add(other);
            }
        }
        return loaders;
    }

    public static List<String> names() {
        List<String> names = new ArrayList<>(List.of(NETTY, UNSAFE));
        for (PoolProvider provider : providers().values()) {
            names.add(provider.name());
        }
        return List.copyOf(names);
    }

    /** The name as its author spells it. */
    public static String canonical(String typed) {
        PoolProvider known = ofOwnLoader.get(key(typed));
        if (known != null && loaders().size() == 1) {
            return known.name();
        }
        List<String> names = names();
        for (String name : names) {
            if (name.equalsIgnoreCase(typed)) {
                return name;
            }
        }
        String hint = "";
        if (PRELOADED.contains(key(typed))) {
            hint = " To use " + key(typed) + ", choose Unsafe and preload that library.";
        } else if (names.size() == 2) {
            hint = " Add quiver-pools to the class path for Arena and the other pools.";
        }
        throw new SettingsException(
                "Unknown allocator '" + typed + "'. The known ones are " + String.join(", ", names) + "." + hint);
    }

    /** The provider of a canonical name; null for Arrow's own managers. */
    public static @Nullable PoolProvider provider(String name) {
        PoolProvider known = ofOwnLoader.get(key(name));
        return known != null || name.equals(NETTY) || name.equals(UNSAFE)
                ? known
                : providers().get(key(name));
    }

    static Map<String, PoolProvider> providers() {
        Map<String, PoolProvider> found = new LinkedHashMap<>();
        for (ClassLoader loader : loaders()) {
            addProviders(loader, found);
            if (loader == Allocators.class.getClassLoader()) {
                ofOwnLoader = Map.copyOf(found);
            }
        }
        return found;
    }

    /** A loader with its own copy of Quiver lists providers that are of no use to this copy. */
    private static boolean seesThisCore(ClassLoader loader) {
        try {
            return Class.forName(Allocators.class.getName(), false, loader) == Allocators.class;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    private static void addProviders(@Nullable ClassLoader loader, Map<String, PoolProvider> found) {
        try {
            for (PoolProvider provider : ServiceLoader.load(PoolProvider.class, loader)) {
                String name = provider.name();
                PoolProvider earlier = found.putIfAbsent(key(name), provider);
                if (name.equalsIgnoreCase(NETTY)
                        || name.equalsIgnoreCase(UNSAFE)
                        || (earlier != null && earlier.getClass() != provider.getClass())) {
                    throw new SettingsException(provider.getClass().getName() + " calls its allocator '" + name
                            + "', but that name is taken. Give it another.");
                }
            }
        } catch (ServiceConfigurationError e) {
            throw new SettingsException("An allocator on the class path does not load: " + e.getMessage());
        }
    }

    private static String key(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
