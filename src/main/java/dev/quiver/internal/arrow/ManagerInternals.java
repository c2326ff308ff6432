package dev.quiver.internal.arrow;

import static dev.quiver.internal.arrow.Members.call;
import static dev.quiver.internal.arrow.Members.method;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.BufferLedger;
import org.apache.arrow.memory.LowCostIdentityHashMap;
import org.apache.arrow.memory.ReferenceManager;
import org.jspecify.annotations.Nullable;

/** What Arrow keeps from outsiders about a manager. */
public final class ManagerInternals {
    private static final Method ADDRESS = method(AllocationManager.class, "memoryAddress");
    private static final Method RELEASE = method(AllocationManager.class, "release0");
    private static final Method OWNING_LEDGER = method(AllocationManager.class, "getOwningLedger");

    private ManagerInternals() {}

    /** Apart, since only growth needs them. */
    private static final class Ledgers {
        static final Field MANAGER = Members.field(BufferLedger.class, "allocationManager");
        static final Field OF_MANAGER = Members.field(AllocationManager.class, "map");
    }

    /** The buffer's manager, if there are just that many references to it, all through one allocator. */
    public static @Nullable AllocationManager soleManager(ArrowBuf buffer, int references) {
        if (!(buffer.getReferenceManager() instanceof BufferLedger ledger)) {
            return null;
        }
        AllocationManager manager = (AllocationManager) Members.read(Ledgers.MANAGER, ledger);
        // Arrow's own lock, under which a reference passes from one allocator to another.
        synchronized (manager) {
            return ledger.getRefCount() == references
                            && ((LowCostIdentityHashMap<?, ?>) Members.read(Ledgers.OF_MANAGER, manager)).size() == 1
                    ? manager
                    : null;
        }
    }

    public static long address(AllocationManager manager) {
        return (long) call(ADDRESS, manager);
    }

    public static void release(AllocationManager manager) {
        call(RELEASE, manager);
    }

    /** The allocator that the buffer is charged to after any transfer; null once it is released. */
    public static @Nullable BufferAllocator owner(AllocationManager manager) {
        return call(OWNING_LEDGER, manager) instanceof ReferenceManager ledger ? ledger.getAllocator() : null;
    }

    /**
     * Arrow's debug mode lists every manager made for one of its own allocators, and would report a wrapped manager,
     * which it never sees released, as a leak. It does not list those made for a proxy.
     */
    public static BufferAllocator hiddenFromDebugMode(BufferAllocator allocator) {
        return (BufferAllocator) Proxy.newProxyInstance(
                BufferAllocator.class.getClassLoader(),
                new Class<?>[] {BufferAllocator.class},
                (proxy, method, arguments) -> call(method, allocator, arguments));
    }
}
