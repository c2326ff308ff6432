package dev.quiver.agent.jvm;

import static java.util.Objects.requireNonNull;

import dev.quiver.agent.Console;
import dev.quiver.agent.patch.Feature;
import dev.quiver.agent.patch.Site;
import java.nio.Buffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One copy of Arrow in the program, and the core that serves it. It takes no lock, because it is called while Arrow's
 * classes initialize and, where the program ships Quiver, while the core holds locks of its own.
 */
final class ArrowCopy implements Handlers, Supplier<Object> {
    private final ArrowLayout layout;
    private final Running agent;
    private final @Nullable String version;
    private final AtomicBoolean announced = new AtomicBoolean();

    private volatile @Nullable Bridge bridge;
    private volatile @Nullable Object factory;

    ArrowCopy(Class<?> manager, Running agent) {
        version = manager.getPackage().getImplementationVersion();
        this.layout = new ArrowLayout(manager, manager);
        this.agent = agent;
    }

    @Override
    public @Nullable Object handle(Site site, Object first, Object second) {
        switch (site) {
            case DEFAULT_FACTORY -> {
                // BaseAllocator's initializer makes the first call. A factory needs that class, so it has to wait.
                if (bridge != null) {
                    return get();
                }
                return connect() ? requireNonNull(bridge).deferred(this) : null;
            }
            case ALLOCATOR_CREATED -> created(first);
            case FIRST_BUFFER -> agent.summary.allocated();
            case COMMONS_COMPRESS ->
                Console.once("this program takes Arrow's slow path for LZ4, through Commons Compress."
                        + " -Dquiver.fast=lz4 replaces it, with the same values.");
            default -> {
                // A root from Quiver's builder has a pool to tell, though the JVM has none.
                boolean ready = site.feature == Feature.GROWTH ? bridge != null : factory != null;
                return ready ? requireNonNull(bridge).handle(site, first, second) : first;
            }
        }
        return first;
    }

    /** The factory, which the first call makes. */
    @Override
    public Object get() {
        Object started = factory;
        if (started != null) {
            return started;
        }
        Bridge connected = requireNonNull(bridge);
        NativeCalls.await();
        try {
            started = connected.start();
        } catch (RuntimeException e) {
            throw Console.stop(e.getMessage() == null ? e.toString() : e.getMessage());
        } catch (LinkageError e) {
            throw cannotStart(e);
        }
        factory = started;
        if (announced.compareAndSet(false, true)) {
            Console.say("the Arrow allocator is "
                    + connected.describe(layout.isRelocated() ? ", in " + layout.memoryPackage() : "")
                    + agent.outcomes.describeFastPaths(layout));
            agent.summary.started(connected.allocator(), connected.pool(), version);
        }
        return started;
    }

    private void created(Object allocator) {
        String type = allocator.getClass().getName();
        boolean bypasses = !connect();
        // One from Quiver's builder has a pool of its own, and needs no other unless the user named one for the JVM.
        if (!bypasses
                && (factory != null
                        || !(type.endsWith(".QuiverAllocator") || type.endsWith(".ChildAllocator"))
                        || Running.settings().allocator() != null)) {
            get();
            bypasses = requireNonNull(bridge).created(allocator);
        }
        if (!type.endsWith(".ChildAllocator")) {
            agent.summary.rootCreated(allocator, bypasses);
        }
    }

    /** Says whether there is a bridge now. */
    private boolean connect() {
        if (bridge != null) {
            return true;
        }
        if (!layout.hasKnownFactory()) {
            agent.outcomes.fail(
                    Feature.ALLOCATOR, layout.memoryPackage(), "its AllocationManager.Factory has other methods");
        }
        if (agent.outcomes.hasFailed(Feature.ALLOCATOR, layout.memoryPackage())) {
            return false;
        }
        try {
            Bridge connected = (Bridge) layout.handlers("EngineBridge", layout.hasOwnQuiver());
            for (Module module : List.of(connected.getClass().getModule(), connected.coreModule())) {
                agent.open(Buffer.class, module);
                for (Class<?> type : layout.classesToOpen()) {
                    agent.open(type, module);
                }
            }
            bridge = connected;
            return true;
        } catch (ReflectiveOperationException | LinkageError e) {
            throw cannotStart(e);
        }
    }

    private Error cannotStart(Throwable cause) {
        return Console.stop("The allocator does not start on the Arrow in " + layout.memoryPackage() + ": "
                + Console.cause(cause)
                + ". It needs Arrow 15 to 20, and any Quiver in the program in the agent's version.");
    }
}
