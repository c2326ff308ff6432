package dev.quiver.agent;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the {@link Swap} for a patched class. The classes of one path share one, under the loader of its anchor. */
final class Swaps {
    private static final ClassValue<Optional<Swap>> OF_SITES = new ClassValue<>() {
        @Override
        protected Optional<Swap> computeValue(Class<?> site) {
            for (FastHook hook : FastHook.values()) {
                String arrow = hook.arrowPackage(site.getName());
                if (arrow != null) {
                    return find(hook.path, arrow, site);
                }
            }
            return Optional.empty();
        }
    };

    private Swaps() {}

    /** Null, after a report, where the path cannot work. */
    static @Nullable Swap at(Class<?> site) {
        return OF_SITES.get(site).orElse(null);
    }

    private static Optional<Swap> find(FastPath path, String arrow, Class<?> site) {
        try {
            Class<?> anchor = Class.forName(arrow + "." + path.anchor, false, site.getClassLoader());
            if (anchor != site) {
                return OF_SITES.get(anchor);
            }
            Class<?> manager = Class.forName(arrow + ".memory.AllocationManager", false, site.getClassLoader());
            PayloadLoader loader = PayloadLoader.forFastPath(new ArrowLayout(manager, anchor));
            Swap swap = loader.instance(path.swap, Swap.class);
            for (Class<?> type : swap.classesToOpen()) {
                Agent.running().access.open(type, loader.getUnnamedModule());
            }
            swap.check();
            return Optional.of(swap);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            Console.noFastPath(path, arrow, String.valueOf(e.getCause() == null ? e : e.getCause()));
            return Optional.empty();
        }
    }
}
