package dev.quiver.internal;

import dev.quiver.SettingsException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.DefaultAllocationManagerOption;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.memory.rounding.DefaultRoundingPolicy;
import org.apache.arrow.memory.rounding.RoundingPolicy;
import org.apache.arrow.memory.util.CommonUtil;

/** The reflection into Arrow 15 to 20. Names derive from a class, so that they follow a relocated Arrow. */
public final class ArrowInternals {
    private static final String MEMORY_PACKAGE = AllocationManager.class.getPackageName();

    /** Arrow rounds sizes below this. */
    private static final long ARROW_CHUNK_BYTES = 16 << 20;

    private ArrowInternals() {}

    /** Makes {@code factory} what {@code new RootAllocator()} uses. */
    public static synchronized void setDefaultFactory(AllocationManager.Factory factory) {
        try {
            cachedFactory().set(null, factory);
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    /** Arrow rounds only sizes below its chunk size, so a chunk size of zero rounds none. */
    public static void makeDefaultRoundingExact() {
        try {
            field(DefaultRoundingPolicy.class, "chunkSize").setInt(DefaultRoundingPolicy.DEFAULT_ROUNDING_POLICY, 0);
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    /**
     * Constructs a root allocator and gives it {@code factory}. No constructor that a subclass can call takes one, and
     * each looks up Arrow's default manager, which need not exist. So while there is none yet, a stand-in answers.
     */
    public static synchronized <T extends RootAllocator> T construct(
            Supplier<T> constructor, AllocationManager.Factory factory) {
        try {
            Field cached = cachedFactory();
            AllocationManager.Factory standIn = new StandIn(factory.empty());
            if (cached.get(null) == null) {
                cached.set(null, standIn);
            }
            try {
                T root = constructor.get();
                field(load("BaseAllocator"), "allocationManagerFactory").set(root, factory);
                field(load("BaseAllocator"), "empty").set(root, factory.empty());
                return root;
            } finally {
                if (cached.get(null) == standIn) {
                    cached.set(null, null);
                }
            }
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    /** Arrow's policy, also after {@link #makeDefaultRoundingExact()} has changed the shared instance. */
    public static RoundingPolicy arrowRounding() {
        return DefaultRoundingPolicy.DEFAULT_ROUNDING_POLICY.getRoundedSize(3) == 4
                ? DefaultRoundingPolicy.DEFAULT_ROUNDING_POLICY
                : bytes -> bytes < ARROW_CHUNK_BYTES ? CommonUtil.nextPowerOfTwo(bytes) : bytes;
    }

    /** Arrow's own factory of that name, {@code Netty} or {@code Unsafe}. */
    static AllocationManager.Factory stockFactory(String name) {
        String module = name.equals(Allocators.NETTY) ? "netty" : "unsafe";
        // Arrow 16 moved each manager to a package of its own.
        for (String prefix : List.of(module + ".", "")) {
            try {
                return factoryOf(load(prefix + name + "AllocationManager"));
            } catch (ClassNotFoundException e) {
                continue;
            } catch (ReflectiveOperationException e) {
                throw unsupported(e);
            }
        }
        throw new SettingsException(
                "The allocator " + name + " is Arrow's own. Add arrow-memory-" + module + " to the class path.");
    }

    /** The name of the manager that Arrow picks when it is told nothing: the one it finds on the class path. */
    static String arrowsChoice() {
        try {
            String factory = (String) method(load("CheckAllocator"), "check").invoke(null);
            Class<?> holder = Class.forName(factory, true, AllocationManager.class.getClassLoader());
            return factoryOf(holder).getClass().getName().contains(Allocators.NETTY + "AllocationManager")
                    ? Allocators.NETTY
                    : Allocators.UNSAFE;
        } catch (InvocationTargetException e) {
            throw new SettingsException("No allocator is named, and Arrow finds none of its own. Set -D"
                    + Settings.ALLOCATOR_PROPERTY + "=Arena, or add arrow-memory-netty to the class path.");
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    private static synchronized AllocationManager.Factory defaultFactory() {
        try {
            return (AllocationManager.Factory)
                    method(DefaultAllocationManagerOption.class, "getDefaultAllocationManagerFactory")
                            .invoke(null);
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    /** An allocator that another thread makes in that moment keeps the stand-in, and still gets Arrow's default. */
    private record StandIn(ArrowBuf empty) implements AllocationManager.Factory {
        @Override
        public AllocationManager create(BufferAllocator allocator, long bytes) {
            return defaultFactory().create(allocator, bytes);
        }
    }

    private static AllocationManager.Factory factoryOf(Class<?> manager) throws ReflectiveOperationException {
        return (AllocationManager.Factory) manager.getField("FACTORY").get(null);
    }

    private static Field cachedFactory() throws NoSuchFieldException {
        return field(DefaultAllocationManagerOption.class, "DEFAULT_ALLOCATION_MANAGER_FACTORY");
    }

    private static Field field(Class<?> type, String name) throws NoSuchFieldException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private static Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(MEMORY_PACKAGE + "." + name, true, AllocationManager.class.getClassLoader());
    }

    private static Method method(Class<?> type, String name) throws NoSuchMethodException {
        Method method = type.getDeclaredMethod(name);
        method.setAccessible(true);
        return method;
    }

    private static IllegalStateException unsupported(ReflectiveOperationException cause) {
        return new IllegalStateException("Quiver works with Arrow 15 to 20, and this Arrow differs: " + cause, cause);
    }
}
