package dev.quiver.internal.arrow;

import static dev.quiver.internal.arrow.Members.call;
import static dev.quiver.internal.arrow.Members.field;
import static dev.quiver.internal.arrow.Members.method;
import static dev.quiver.internal.arrow.Members.unsupported;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.quiver.SettingsException;
import dev.quiver.internal.os.UnsafeAccess;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.DefaultAllocationManagerOption;
import org.apache.arrow.memory.ReferenceManager;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.memory.rounding.DefaultRoundingPolicy;
import org.apache.arrow.memory.rounding.RoundingPolicy;
import org.apache.arrow.memory.util.CommonUtil;
import org.jspecify.annotations.Nullable;

/** Arrow's default manager, its rounding, and the fields of its allocators. */
public final class ArrowInternals {
    private static final String MEMORY_PACKAGE = AllocationManager.class.getPackageName();

    public static final String NETTY = "Netty";
    public static final String UNSAFE = "Unsafe";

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

    /**
     * Arrow rounds only sizes below its chunk size, so a chunk size of zero rounds none. That field is final unless the
     * agent has loaded the class, and Arrow offers no other way.
     */
    public static void makeDefaultRoundingExact() {
        try {
            field(DefaultRoundingPolicy.class, "chunkSize").setInt(DefaultRoundingPolicy.DEFAULT_ROUNDING_POLICY, 0);
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    /**
     * Must run before any {@code ArrowBuf} or manager exists. Their initializers run BaseAllocator's, which looks up
     * the default manager: one that is absent, or is the very class being initialized.
     */
    public static void initializeArrow() {
        String whyNot = UnsafeAccess.whyUnavailable();
        if (whyNot != null) {
            throw new SettingsException(whyNot);
        }
        withoutDefaultLookup(() -> load("BaseAllocator"));
    }

    /** A child that is made later inherits the change. */
    public static void changeListener(BufferAllocator allocator, UnaryOperator<AllocationListener> change) {
        Field listener = allocatorField("listener");
        try {
            listener.set(allocator, change.apply((AllocationListener) listener.get(allocator)));
        } catch (IllegalAccessException e) {
            throw unsupported(e);
        }
    }

    public static AllocationManager.Factory factoryOf(BufferAllocator allocator) {
        return (AllocationManager.Factory) Members.read(allocatorField("allocationManagerFactory"), allocator);
    }

    public static boolean isClosed(BufferAllocator allocator) {
        return (Boolean) Members.read(allocatorField("isClosed"), allocator);
    }

    /** The default factory that Arrow has looked up or been given; null while there is none. */
    public static synchronized AllocationManager.@Nullable Factory defaultFactoryIfAny() {
        try {
            return (AllocationManager.Factory) cachedFactory().get(null);
        } catch (IllegalAccessException e) {
            throw unsupported(e);
        }
    }

    /** A plain root allocator on {@code factory}. */
    public static RootAllocator root(AllocationManager.Factory factory) {
        initializeArrow();
        return new RootAllocator(
                RootAllocator.configBuilder().allocationManagerFactory(factory).build());
    }

    /** Arrow's policy, also after {@link #makeDefaultRoundingExact()} has changed the shared instance. */
    public static RoundingPolicy arrowRounding() {
        return DefaultRoundingPolicy.DEFAULT_ROUNDING_POLICY.getRoundedSize(3) == 4
                ? DefaultRoundingPolicy.DEFAULT_ROUNDING_POLICY
                : bytes -> bytes < ARROW_CHUNK_BYTES ? CommonUtil.nextPowerOfTwo(bytes) : bytes;
    }

    /** Arrow's own factory of that name, {@code Netty} or {@code Unsafe}. */
    public static AllocationManager.Factory stockFactory(String name) {
        String module = name.equals(NETTY) ? "netty" : "unsafe";
        // Arrow 16 moved each manager to a package of its own.
        for (String prefix : List.of(module + ".", "")) {
            String manager = prefix + name + "AllocationManager";
            try {
                return (AllocationManager.Factory)
                        field(load(manager), "FACTORY").get(null);
            } catch (ClassNotFoundException e) {
                // Not in this package; try the other.
            } catch (ReflectiveOperationException e) {
                throw unsupported(e);
            }
        }
        throw new SettingsException(
                "The allocator " + name + " is Arrow's own. Add arrow-memory-" + module + " to the class path.");
    }

    /**
     * The name of the manager that Arrow would pick without Quiver; null where it has none. It starts neither: Netty
     * takes long to, and may need flags.
     */
    public static @Nullable String arrowsChoice() {
        // Arrow skips a name that it does not know, so one in the environment counts though the property names a pool.
        String named = String.valueOf(
                call(method(DefaultAllocationManagerOption.class, "getDefaultAllocationManagerType"), null));
        if (named.equals(NETTY) || named.equals(UNSAFE)) {
            return named;
        }
        try {
            String holder = (String) method(load("CheckAllocator"), "check").invoke(null);
            return classFile(holder).contains(NETTY + "AllocationManager") ? NETTY : UNSAFE;
        } catch (InvocationTargetException e) {
            // Arrow's search fails in some repacked jars, whose users then name Netty.
            return classFile(MEMORY_PACKAGE + ".netty.NettyAllocationManager").isEmpty() ? null : NETTY;
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    /** Empty where there is no such class. */
    private static String classFile(String name) {
        ClassLoader loader = Objects.requireNonNullElse(
                AllocationManager.class.getClassLoader(), ClassLoader.getSystemClassLoader());
        try (InputStream in = loader.getResourceAsStream(name.replace('.', '/') + ".class")) {
            return in == null ? "" : new String(in.readAllBytes(), ISO_8859_1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** What {@code new RootAllocator()} would use. Throws as that would where Arrow finds no manager. */
    private static synchronized AllocationManager.Factory defaultFactory() {
        return (AllocationManager.Factory)
                call(method(DefaultAllocationManagerOption.class, "getDefaultAllocationManagerFactory"), null);
    }

    private interface Reflective {
        void run() throws ReflectiveOperationException;
    }

    /** While Arrow has no default manager yet, a stand-in answers its lookups. */
    private static synchronized void withoutDefaultLookup(Reflective action) {
        try {
            Field cached = cachedFactory();
            if (cached.get(null) == null) {
                cached.set(null, new StandIn());
            }
            try {
                action.run();
            } finally {
                if (cached.get(null) instanceof StandIn) {
                    cached.set(null, null);
                }
            }
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    /** An allocator that another thread makes in that moment keeps the stand-in, and still gets Arrow's default. */
    private static final class StandIn implements AllocationManager.Factory {
        @Override
        public AllocationManager create(BufferAllocator allocator, long bytes) {
            return defaultFactory().create(allocator, bytes);
        }

        @Override
        public ArrowBuf empty() {
            return new ArrowBuf(ReferenceManager.NO_OP, null, 0, 0);
        }
    }

    private static Field allocatorField(String name) {
        return field(RootAllocator.class.getSuperclass(), name);
    }

    private static Field cachedFactory() {
        return field(DefaultAllocationManagerOption.class, "DEFAULT_ALLOCATION_MANAGER_FACTORY");
    }

    private static Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(MEMORY_PACKAGE + "." + name, true, AllocationManager.class.getClassLoader());
    }
}
