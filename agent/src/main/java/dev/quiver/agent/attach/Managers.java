package dev.quiver.agent.attach;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What stands under Arrow's allocators and keeps figures: Quiver's pools, and Arrow's Netty manager. */
final class Managers {
    /** Those whose memory the JVM or Netty counts as direct buffers too. */
    private static final Set<String> IN_DIRECT_BUFFERS = Set.of("Netty", "Direct", "NettyPooled", "NettyAdaptive");

    private static final Set<String> COUNTED =
            Set.of("AllocationManager", "NettyAllocationManager", "PoolManager", "ForeignAllocationManager");

    record Pool(String name, long liveBytes, long heldBytes) {
        boolean isInDirectBuffers() {
            return IN_DIRECT_BUFFERS.contains(name);
        }
    }

    private final Peek peek;
    private final List<Object> engines = new ArrayList<>();
    private final List<Object> nettyPools = new ArrayList<>();

    Managers(Peek peek, Collection<Object> roots) {
        this.peek = peek;
        peek.classes("quiver.internal.Engine").forEach(type -> addEngine(peek.staticField(type, "global")));
        roots.forEach(root -> addEngine(peek.field(root, "engine")));
        for (Class<?> manager : peek.classes(".NettyAllocationManager")) {
            Object pool = peek.staticField(manager, "INNER_ALLOCATOR");
            if (pool != null) {
                nettyPools.add(pool);
            }
        }
    }

    /** As they are now. */
    List<Pool> pools() {
        List<Pool> pools = new ArrayList<>();
        for (Object engine : engines) {
            Object figures = peek.call(engine, "quickStatistics");
            pools.add(new Pool(
                    (String) peek.call(engine, "name"),
                    peek.number(figures, "liveBytes"),
                    peek.number(figures, "heldBytes")));
        }
        for (Object netty : nettyPools) {
            // What is larger than a chunk has memory of its own.
            long hugeBytes = peek.number(netty, "getHugeBufferSize");
            Object chunks = Objects.requireNonNull(peek.field(netty, "allocator"));
            pools.add(new Pool(
                    "Netty",
                    hugeBytes + peek.number(chunks, "pinnedDirectMemory"),
                    hugeBytes + peek.number(peek.call(chunks, "metric"), "usedDirectMemory")));
        }
        return pools;
    }

    /** The managers in this program that keep no figures, such as {@code Unsafe}. */
    List<String> others() {
        return peek.classes("AllocationManager").stream()
                .filter(type -> type.getSuperclass() != null
                        && type.getSuperclass().getName().endsWith("AllocationManager")
                        && !COUNTED.contains(type.getSimpleName())
                        && (!type.getSimpleName().startsWith("Unsafe") || peek.staticField(type, "FACTORY") != null))
                .map(type -> type.getSimpleName().replace("AllocationManager", ""))
                .toList();
    }

    /** What Netty has taken behind the back of the JVM's count of direct buffers. */
    long nettysOwnBytes() {
        long bytes = 0;
        for (Class<?> platform : peek.classes(".util.internal.PlatformDependent")) {
            if (peek.staticField(platform, "DIRECT_MEMORY_COUNTER") instanceof AtomicLong counter
                    && bypassesJvm(platform)) {
                bytes += counter.get();
            }
        }
        return bytes;
    }

    /** What Arrow C++ has handed out, for arrow-dataset; empty where its library is not loaded. */
    OptionalLong cppBytes() {
        return peek.classes(".dataset.jni.JniWrapper").stream()
                .filter(wrapper -> peek.staticField(wrapper, "INSTANCE") != null)
                .mapToLong(this::cppBytes)
                .reduce(Long::sum);
    }

    private long cppBytes(Class<?> wrapper) {
        try {
            Class<?> pool =
                    Class.forName(wrapper.getPackageName() + ".NativeMemoryPool", true, wrapper.getClassLoader());
            return peek.number(pool.getMethod("getDefault").invoke(null), "getBytesAllocated");
        } catch (ReflectiveOperationException e) {
            // Its library has failed to load.
            return 0;
        }
    }

    /** Newer releases also count the buffers that the JVM makes for them. */
    private boolean bypassesJvm(Class<?> platform) {
        try {
            return String.valueOf(peek.staticField(platform, "CLEANER")).contains("Linker")
                    || (Boolean) platform.getMethod("useDirectBufferNoCleaner").invoke(null);
        } catch (ReflectiveOperationException e) {
            return false;
        }
    }

    private void addEngine(@Nullable Object engine) {
        if (engine != null && peek.field(engine, "pool") != null && !engines.contains(engine)) {
            engines.add(engine);
        }
    }
}
