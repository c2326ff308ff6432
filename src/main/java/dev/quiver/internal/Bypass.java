package dev.quiver.internal;

import dev.quiver.internal.arrow.ArrowInternals;
import dev.quiver.internal.diagnostics.Stack;
import dev.quiver.internal.text.Notices;
import java.util.Optional;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;
import org.jspecify.annotations.Nullable;

/** Names the memory that no pool gives, and that no limit, gauge or trace therefore covers, as it first appears. */
public final class Bypass {
    private Bypass() {}

    /** The class of the manager factory that the program gave an allocator's root; empty where that is the engine's. */
    public static Optional<String> ownFactory(BufferAllocator allocator) {
        AllocationManager.Factory factory = ArrowInternals.factoryOf(allocator);
        return isQuivers(factory) || Engine.of(allocator).map(Engine::factory).orElse(null) == factory
                ? Optional.empty()
                : Optional.of(factory.getClass().getName());
    }

    /** Says whether the root keeps its own factory. */
    public static boolean rootCreated(BufferAllocator root, Engine engine) {
        Optional<String> own = ownFactory(root);
        if (own.isPresent()) {
            Notices.once("the root allocator made at " + Stack.toSite().site() + " has a manager factory of its own, "
                    + own.get() + outside(engine));
        }
        return own.isPresent();
    }

    public static void imported(ForeignAllocation memory, Engine engine) {
        if (engine.hasPool() && !isQuivers(memory)) {
            Notices.once(
                    "this program imports memory, through " + memory.getClass().getName() + outside(engine));
        }
    }

    /** Told of the default factory that Arrow had before the engine's took its place. */
    public static void installed(AllocationManager.@Nullable Factory earlier, Engine engine) {
        if (earlier != null && !isQuivers(earlier) && earlier != engine.factory()) {
            Notices.once(
                    "an allocator that was made before Quiver.install() keeps Arrow's own manager" + outside(engine));
        }
    }

    private static String outside(Engine engine) {
        return ". That memory bypasses " + engine.name() + (engine.hasPool() ? ", its limit and its gauges." : ".");
    }

    private static boolean isQuivers(Object any) {
        return any.getClass().getName().startsWith("dev.quiver.");
    }
}
