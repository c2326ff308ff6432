package dev.quiver.tracing.internal;

import dev.quiver.internal.PoolManager;
import dev.quiver.spi.Block;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Objects;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.DefaultAllocationManagerOption;
import org.apache.arrow.memory.ReferenceManager;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;

/** What Arrow 15 to 20 keep from outsiders about a manager. */
final class Managers {
    private static final Method ADDRESS = method(AllocationManager.class, "memoryAddress");
    private static final Method RELEASE = method(AllocationManager.class, "release0");
    private static final Method OWNING_LEDGER = method(AllocationManager.class, "getOwningLedger");

    private Managers() {}

    /** Allocates from any factory, and puts Quiver's adapter around the manager unless it is one. */
    static PoolManager create(AllocationManager.Factory factory, BufferAllocator allocator, long bytes) {
        boolean debug = RootAllocator.isDebug();
        AllocationManager manager = factory.create(debug ? hiddenFromDebugMode(allocator) : allocator, bytes);
        return !debug && manager instanceof PoolManager adapter
                ? adapter
                : PoolManager.of(allocator, new ManagedBlock(manager), bytes);
    }

    static void release(AllocationManager manager) {
        call(RELEASE, manager);
    }

    /** The allocator that the buffer is charged to after any transfer; null once it is released. */
    static @Nullable BufferAllocator owner(AllocationManager manager) {
        return call(OWNING_LEDGER, manager) instanceof ReferenceManager ledger ? ledger.getAllocator() : null;
    }

    /** What {@code new RootAllocator()} would use; null where Arrow finds no manager of its own. */
    static AllocationManager.@Nullable Factory defaultFactory() {
        Method lookup = method(DefaultAllocationManagerOption.class, "getDefaultAllocationManagerFactory");
        try {
            return (AllocationManager.Factory) call(lookup, null);
        } catch (RuntimeException e) {
            return null;
        }
    }

    /**
     * Arrow's debug mode lists every manager made for one of its own allocators, and would report a wrapped manager,
     * which it never sees released, as a leak. It does not list those made for a proxy.
     */
    private static BufferAllocator hiddenFromDebugMode(BufferAllocator allocator) {
        return (BufferAllocator) Proxy.newProxyInstance(
                BufferAllocator.class.getClassLoader(),
                new Class<?>[] {BufferAllocator.class},
                (proxy, method, arguments) -> call(method, allocator, arguments));
    }

    private record ManagedBlock(AllocationManager manager) implements Block {
        @Override
        public long address() {
            return (long) Objects.requireNonNull(call(ADDRESS, manager));
        }

        @Override
        public void release() {
            Managers.release(manager);
        }
    }

    private static @Nullable Object call(Method method, @Nullable Object target, Object... arguments) {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Method method(Class<?> type, String name) {
        try {
            Method method = type.getDeclaredMethod(name);
            method.setAccessible(true);
            return method;
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException("Tracing works with Arrow 15 to 20, and this Arrow lacks " + name, e);
        }
    }
}
