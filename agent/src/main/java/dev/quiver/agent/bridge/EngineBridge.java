package dev.quiver.agent.bridge;

import static dev.quiver.internal.text.Units.formatBytes;

import dev.quiver.Quiver;
import dev.quiver.QuiverAllocator;
import dev.quiver.agent.jvm.Bridge;
import dev.quiver.agent.patch.Site;
import dev.quiver.internal.Bypass;
import dev.quiver.internal.Engine;
import dev.quiver.internal.ForeignMemory;
import dev.quiver.internal.arrow.ArrowInternals;
import dev.quiver.internal.settings.Allocators;
import dev.quiver.internal.settings.Settings;
import dev.quiver.tracing.internal.Openers;
import dev.quiver.tracing.internal.References;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.BufferLedger;
import org.apache.arrow.memory.ForeignAllocation;
import org.jspecify.annotations.Nullable;

/** Does for an unchanged program what {@link Quiver#install()} does. */
public final class EngineBridge implements Bridge {
    @Override
    public Module coreModule() {
        return Quiver.class.getModule();
    }

    @Override
    public Object start() {
        Allocators.alsoSearch(EngineBridge.class.getClassLoader());
        Quiver.install();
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
    public String describe(String place) {
        Settings settings = Engine.global().settings();
        StringJoiner text = new StringJoiner(", ", allocator() + " (", ")").setEmptyValue(allocator());
        for (Map.Entry<String, String> setting : new TreeMap<>(settings.asProperties()).entrySet()) {
            text.add(setting.toString());
        }
        if (pool() == null || (settings.limitIsAsTyped() && settings.limitBytes() != Long.MAX_VALUE)) {
            return text + place;
        }
        return text
                + place
                + (settings.limitBytes() == Long.MAX_VALUE
                        ? ", with no limit set"
                        : ", with a limit of " + formatBytes(settings.limitBytes()));
    }

    @Override
    public @Nullable Object pool() {
        return Engine.global().pool();
    }

    /** A {@code QuiverAllocator} has attached its own tracer. */
    @Override
    public boolean created(Object made) {
        BufferAllocator allocator = (BufferAllocator) made;
        Engine engine = Engine.global();
        if (allocator.getRoot() instanceof QuiverAllocator) {
            return false;
        }
        if (!engine.settings().trace().modes().isEmpty()) {
            ArrowInternals.changeListener(allocator, engine::listener);
        }
        if (allocator.getParentAllocator() != null) {
            return false;
        }
        engine.rootCreated(allocator);
        return Bypass.rootCreated(allocator, engine);
    }

    @Override
    public Object handle(Site site, Object first, Object second) {
        switch (site) {
            case LISTENER_ASKED -> {
                return Engine.ownListener((AllocationListener) first);
            }
            case SIZE_ROUNDED -> Engine.global().rounded((Long) second, (Long) first);
            case ALLOCATOR_CLOSING -> closing((BufferAllocator) first);
            case FOREIGN_OPENED -> {
                Bypass.imported((ForeignAllocation) second, Engine.global());
                ForeignMemory.opened((ArrowBuf) first);
            }
            case FOREIGN_CLOSED -> ForeignMemory.closed((AllocationManager) first);
            case ASSOCIATING -> References.associating((BufferLedger) first);
            case RETAINING -> References.changing((BufferLedger) first, (Integer) second);
            case RELEASING -> References.changing((BufferLedger) first, -(Integer) second);
            case USE_REFUSED -> References.refusing((ArrowBuf) first);
            case USE_UNCHECKED, COPY_UNCHECKED -> References.using((ArrowBuf) first);
            case ALLOCATING -> References.allocating((BufferAllocator) first);
            case READER_OPENED -> Openers.opened(first, Openers.Kind.READER, (BufferAllocator) second);
            case STREAM_OPENED -> Openers.opened(first, Openers.Kind.STREAM, (BufferAllocator) second);
            case READER_CLOSED, STREAM_CLOSED -> Openers.closed(first);
            default -> {
                return VectorHandlers.handle(site, first, second);
            }
        }
        return first;
    }

    private static void closing(BufferAllocator allocator) {
        if (!(allocator instanceof QuiverAllocator)) {
            Engine.of(allocator).ifPresent(engine -> engine.closing(allocator));
        }
    }
}
