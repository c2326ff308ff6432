package dev.quiver.agent.bridge;

import dev.quiver.QuiverAllocator;
import dev.quiver.agent.Hook;
import dev.quiver.internal.Engine;
import dev.quiver.internal.ForeignMemory;
import dev.quiver.internal.arrow.ArrowInternals;
import dev.quiver.tracing.internal.References;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.BufferLedger;

/** Passes on to the tracer and to Guard what only a patch can see. */
final class Observations {
    private Observations() {}

    static void pass(Hook hook, Object value) {
        switch (hook) {
            case ALLOCATOR_CREATED -> created((BufferAllocator) value);
            case ALLOCATOR_CLOSING -> closing((BufferAllocator) value);
            case FOREIGN_OPENED -> ForeignMemory.opened((ArrowBuf) value);
            case FOREIGN_CLOSED -> ForeignMemory.closed((AllocationManager) value);
            case ASSOCIATING -> References.associating((BufferLedger) value);
            case RETAINING, RELEASING -> {
                Object[] ledgerAndCount = (Object[]) value;
                int count = (Integer) ledgerAndCount[1];
                References.changing((BufferLedger) ledgerAndCount[0], hook == Hook.RETAINING ? count : -count);
            }
            case REFUSING_USE -> References.refusing((ArrowBuf) value);
            default -> throw new IllegalArgumentException(hook.name());
        }
    }

    /** A {@code QuiverAllocator} has attached its own tracer. */
    private static void created(BufferAllocator allocator) {
        if (allocator.getRoot() instanceof QuiverAllocator) {
            return;
        }
        Engine engine = Engine.global();
        ArrowInternals.changeListener(allocator, engine::listener);
        if (allocator.getParentAllocator() == null) {
            ArrowInternals.changeRounding(allocator, engine::rounding);
            engine.rootCreated(allocator);
        }
    }

    private static void closing(BufferAllocator allocator) {
        if (!(allocator instanceof QuiverAllocator)) {
            Engine.of(allocator).ifPresent(engine -> engine.closing(allocator));
        }
    }
}
