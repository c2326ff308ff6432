package dev.quiver.agent;

import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One copy of Arrow in the program, and the core that serves it. It takes no lock, because it is called while Arrow's
 * classes initialize and, where the program ships Quiver, while the core holds locks of its own.
 */
final class ArrowCopy {
    private final ArrowLayout layout;
    private final Agent agent;
    private final AtomicBoolean announced = new AtomicBoolean();

    private volatile @Nullable Bridge bridge;
    private volatile @Nullable Object factory;

    ArrowCopy(Class<?> manager, Agent agent) {
        this.layout = new ArrowLayout(manager, manager);
        this.agent = agent;
    }

    @Nullable
    Object defaultFactory() {
        Bridge known = bridge;
        if (known != null) {
            return start(known);
        }
        if (!layout.hasKnownFactory()) {
            Console.cannotPatch(layout.memoryPackage(), "its AllocationManager.Factory has other methods");
            return null;
        }
        // The first call comes from BaseAllocator's initializer. Making a factory needs that class, so it has to wait.
        Bridge connected = connect();
        bridge = connected;
        return connected.deferred(() -> start(connected));
    }

    void firstBuffer() {
        if (bridge == null) {
            Console.cannotPatch(layout.memoryPackage(), "it allocates without looking up a default manager");
        }
        agent.summary.allocated(factory != null);
    }

    void observe(Hook hook, Object value) {
        if (hook == Hook.ALLOCATOR_CREATED && !value.getClass().getName().endsWith(".ChildAllocator")) {
            agent.summary.rootCreated(value);
        }
        Bridge known = bridge;
        if (known != null && factory != null) {
            known.observe(hook, value);
        }
    }

    private Bridge connect() {
        PayloadLoader loader = PayloadLoader.under(layout);
        Bridge connected = loader.create("EngineBridge", Bridge.class);
        for (Module module : new Module[] {loader.getUnnamedModule(), connected.coreModule()}) {
            agent.access.openNio(module);
            for (Class<?> type : layout.classesToOpen()) {
                agent.access.open(type, module);
            }
        }
        return connected;
    }

    private Object start(Bridge connected) {
        Object started = factory;
        if (started != null) {
            return started;
        }
        try {
            started = connected.start();
        } catch (RuntimeException e) {
            throw Console.stop(e.getMessage() == null ? e.toString() : e.getMessage());
        } catch (LinkageError e) {
            throw Console.stop("The allocator does not start on the Arrow in " + layout.memoryPackage() + ": "
                    + (e.getCause() == null ? e : e.getCause())
                    + ". It needs Arrow 15 to 20, and any Quiver in the program in the agent's version.");
        }
        factory = started;
        if (announced.compareAndSet(false, true)) {
            Console.say("the Arrow allocator is " + connected.describeSettings()
                    + (layout.isRelocated() ? ", in " + layout.memoryPackage() : "") + connected.describeLimit()
                    + agent.fastPaths.describe(layout));
            agent.summary.started(connected);
        }
        return started;
    }
}
