package dev.quiver.agent.bridge;

import static dev.quiver.internal.Units.formatBytes;

import dev.quiver.PoolStatistics;
import dev.quiver.Quiver;
import dev.quiver.QuiverAllocator;
import dev.quiver.agent.Bridge;
import dev.quiver.internal.Engine;
import dev.quiver.internal.Settings;
import dev.quiver.internal.os.ProcFiles;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** Does for an unchanged program what {@link Quiver#install()} does, and attaches the tracer to its allocators. */
public final class EngineBridge implements Bridge {
    @Override
    public Module coreModule() {
        return Quiver.class.getModule();
    }

    @Override
    public Object start() {
        // A core that the program ships finds the agent's pools and tracer through the context loader.
        Thread thread = Thread.currentThread();
        ClassLoader context = thread.getContextClassLoader();
        thread.setContextClassLoader(EngineBridge.class.getClassLoader());
        try {
            Quiver.install();
        } finally {
            thread.setContextClassLoader(context);
        }
        return Engine.global().factory();
    }

    @Override
    public Object deferred(Supplier<Object> factory) {
        return new AllocationManager.Factory() {
            @Override
            public AllocationManager create(BufferAllocator allocator, long bytes) {
                return ((AllocationManager.Factory) factory.get()).create(allocator, bytes);
            }

            @Override
            public ArrowBuf empty() {
                return ((AllocationManager.Factory) factory.get()).empty();
            }
        };
    }

    @Override
    public String allocator() {
        return Engine.global().name();
    }

    @Override
    public String describeSettings() {
        StringJoiner text = new StringJoiner(", ", allocator() + " (", ")").setEmptyValue(allocator());
        for (Map.Entry<String, String> setting :
                new TreeMap<>(Engine.global().settings().asProperties()).entrySet()) {
            text.add(setting.toString());
        }
        return text.toString();
    }

    @Override
    public String describeLimit() {
        Settings settings = Engine.global().settings();
        if (!Engine.global().hasPool()) {
            return "";
        }
        if (settings.limitBytes() == Long.MAX_VALUE) {
            return ", with no limit set";
        }
        return settings.limitIsAsTyped() ? "" : ", with a limit of ".concat(formatBytes(settings.limitBytes()));
    }

    @Override
    public String describeStatistics() {
        String resident = "; peak resident size " + formatBytes(ProcFiles.peakResidentBytes());
        if (!Engine.global().hasPool()) {
            return "Arrow's own managers keep no pool figures" + resident;
        }
        PoolStatistics pool = Engine.global().statistics();
        return pool.allocations() + " allocations (" + Math.round(100 * pool.reuseRate()) + "% reused), live "
                + formatBytes(pool.liveBytes()) + ", held " + formatBytes(pool.heldBytes()) + ", peak "
                + formatBytes(pool.peakBytes()) + ", in huge pages " + formatBytes(pool.hugePageBytes()) + ", "
                + pool.systemCalls() + " system calls" + resident;
    }

    @Override
    public void allocatorCreated(Object created) {
        BufferAllocator allocator = (BufferAllocator) created;
        BufferAllocator parent = allocator.getParentAllocator();
        boolean inheritsTracer = parent != null && parent.getListener() == allocator.getListener();
        if (inheritsTracer || hasOwnTracer(allocator)) {
            return;
        }
        try {
            Field listener = RootAllocator.class.getSuperclass().getDeclaredField("listener");
            listener.setAccessible(true);
            listener.set(allocator, Engine.global().listener(allocator.getListener()));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("quiver.trace needs Arrow 15 to 20, and this Arrow differs: " + e, e);
        }
    }

    @Override
    public void allocatorClosing(Object closing) {
        if (closing instanceof RootAllocator root && !hasOwnTracer(root)) {
            Engine.global().rootClosing(root);
        }
    }

    private static boolean hasOwnTracer(BufferAllocator allocator) {
        return allocator.getRoot() instanceof QuiverAllocator;
    }
}
