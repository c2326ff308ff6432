package dev.quiver.internal;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferLedger;

/**
 * Shows the tracer those buffers that no factory makes: imported and mapped ones. The agent tells of them all, and
 * {@code ArrowFiles.map} of its own, so each step may come twice.
 */
public final class ForeignMemory {
    /** What tells the tracer of each one's release. */
    private static final Map<AllocationManager, Runnable> OPEN = new ConcurrentHashMap<>();

    private ForeignMemory() {}

    /** For a buffer from {@code wrapForeignAllocation}. Returns what to run as its memory is released. */
    public static Runnable opened(ArrowBuf buffer) {
        if (!Engine.anyTraces() || !(buffer.getReferenceManager() instanceof BufferLedger ledger)) {
            return () -> {};
        }
        AllocationManager manager = ledger.getAllocationManager();
        Tracer tracer = Engine.of(ledger.getAllocator()).map(Engine::tracer).orElse(null);
        if (tracer != null && !OPEN.containsKey(manager)) {
            OPEN.put(manager, tracer.foreign(manager, ledger.getAllocator()));
        }
        return () -> closed(manager);
    }

    public static void closed(AllocationManager manager) {
        Runnable released = OPEN.remove(manager);
        if (released != null) {
            released.run();
        }
    }
}
