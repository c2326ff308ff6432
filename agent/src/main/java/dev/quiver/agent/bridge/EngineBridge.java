package dev.quiver.agent.bridge;

import static dev.quiver.internal.Units.formatBytes;

import dev.quiver.PoolStatistics;
import dev.quiver.Quiver;
import dev.quiver.agent.Bridge;
import dev.quiver.agent.Hook;
import dev.quiver.internal.Engine;
import dev.quiver.internal.Settings;
import dev.quiver.internal.os.ProcFiles;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** Does for an unchanged program what {@link Quiver#install()} does. */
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
    public void observe(Hook hook, Object value) {
        Observations.pass(hook, value);
    }
}
