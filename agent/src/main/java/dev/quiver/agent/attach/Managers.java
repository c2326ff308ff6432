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

    private static final Set<String> COUNTED =
            Set.of("AllocationManager", "NettyAllocationManager", "PoolManager", "ForeignAllocationManager");

    /** @param isInDirectBuffers whether the JVM or Netty counts its memory as direct buffers too */
    record Pool(String name, boolean isInDirectBuffers, long liveBytes, long heldBytes) {}

    private final FieldReader reader;
    private final List<Object> engines = new ArrayList<>();
    private final List<Object> nettyPools = new ArrayList<>();

    Managers(FieldReader reader, Collection<Object> roots) {
        this.reader = reader;
        reader.classes("quiver.internal.Engine").forEach(type -> addEngine(reader.staticField(type, "global")));
        roots.forEach(root -> addEngine(reader.field(root, "engine")));
        for (Class<?> manager : reader.classes(".NettyAllocationManager")) {
            Object pool = reader.staticField(manager, "INNER_ALLOCATOR");
            if (pool != null) {
                nettyPools.add(pool);
            }
        }
    }

    /** As they are now. */
    List<Pool> pools() {
        List<Pool> pools = new ArrayList<>();
        for (Object engine : engines) {
            Object figures = reader.call(engine, "quickStatistics");
            Object provider = reader.field(engine, "provider");
            pools.add(new Pool(
                    (String) reader.call(engine, "name"),
                    provider != null
                            && reader.call(provider, "traits").toString().contains("DIRECT_BUFFERS"),
                    reader.number(figures, "liveBytes"),
                    reader.number(figures, "heldBytes")));
        }
        for (Object netty : nettyPools) {
            // What is larger than a chunk has memory of its own.
            long hugeBytes = reader.number(netty, "getHugeBufferSize");
            Object chunks = Objects.requireNonNull(reader.field(netty, "allocator"));
            pools.add(new Pool(
                    "Netty",
                    true,
                    hugeBytes + reader.number(chunks, "pinnedDirectMemory"),
                    hugeBytes + reader.number(reader.call(chunks, "metric"), "usedDirectMemory")));
        }
        return pools;
    }

    /** The managers in this program that keep no figures, such as {@code Unsafe}. */
    List<String> others() {
        return reader.classes("AllocationManager").stream()
                .filter(type -> type.getSuperclass() != null
                        && type.getSuperclass().getName().endsWith("AllocationManager")
                        && !COUNTED.contains(type.getSimpleName())
                        && (!type.getSimpleName().startsWith("Unsafe") || reader.staticField(type, "FACTORY") != null))
                .map(type -> type.getSimpleName().replace("AllocationManager", ""))
                .toList();
    }

    /** What Netty has taken behind the back of the JVM's count of direct buffers. */
    long nettysOwnBytes() {
        long bytes = 0;
        for (Class<?> platform : reader.classes(".util.internal.PlatformDependent")) {
            if (reader.staticField(platform, "DIRECT_MEMORY_COUNTER") instanceof AtomicLong counter
                    && bypassesJvm(platform)) {
                bytes += counter.get();
            }
        }
        return bytes;
    }

    /** What Arrow C++ has handed out, for arrow-dataset; empty where its library is not loaded. */
    OptionalLong cppBytes() {
        return reader.classes(".dataset.jni.JniWrapper").stream()
                .filter(wrapper -> reader.staticField(wrapper, "INSTANCE") != null)
                .mapToLong(this::cppBytes)
                .reduce(Long::sum);
    }

    private long cppBytes(Class<?> wrapper) {
        try {
            Class<?> pool =
                    Class.forName(wrapper.getPackageName() + ".NativeMemoryPool", true, wrapper.getClassLoader());
            return reader.number(pool.getMethod("getDefault").invoke(null), "getBytesAllocated");
        } catch (ReflectiveOperationException e) {
            // Its library has failed to load.
            return 0;
        }
    }

    /** Newer releases also count the buffers that the JVM makes for them. */
    private boolean bypassesJvm(Class<?> platform) {
        try {
            return String.valueOf(reader.staticField(platform, "CLEANER")).contains("Linker")
                    || (Boolean) platform.getMethod("useDirectBufferNoCleaner").invoke(null);
        } catch (ReflectiveOperationException e) {
            return false;
        }
    }

    private void addEngine(@Nullable Object engine) {
        if (engine != null && reader.field(engine, "pool") != null && !engines.contains(engine)) {
            engines.add(engine);
        }
    }
}
