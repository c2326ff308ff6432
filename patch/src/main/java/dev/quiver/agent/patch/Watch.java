package dev.quiver.agent.patch;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** Patches a class that is loaded already, until this is closed. */
public final class Watch implements ClassFileTransformer, AutoCloseable {
    private final Instrumentation instrumentation;
    private final Class<?> watched;
    private final Map<Site, BinaryOperator<@Nullable Object>> handlers;
    private final Gates gates;
    private volatile boolean placed;

    public Watch(
            Instrumentation instrumentation, Class<?> watched, Map<Site, BinaryOperator<@Nullable Object>> handlers)
            throws IOException {
        this.instrumentation = instrumentation;
        this.watched = watched;
        this.handlers = handlers;
        gates = new Gates(instrumentation);
    }

    /** Says whether the class has the methods that are patched. */
    public boolean start() throws ReflectiveOperationException, UnmodifiableClassException {
        handle(true);
        instrumentation.addTransformer(this, true);
        instrumentation.retransformClasses(watched);
        return placed;
    }

    @Override
    public void close() throws ReflectiveOperationException, UnmodifiableClassException {
        handle(false);
        if (instrumentation.removeTransformer(this)) {
            instrumentation.retransformClasses(watched);
        }
    }

    /** The JVM takes an exception to mean that the class stays as it is. */
    @Override
    public byte @Nullable [] transform(
            @Nullable ClassLoader loader,
            @Nullable String name,
            @Nullable Class<?> redefined,
            @Nullable ProtectionDomain domain,
            byte[] bytes) {
        if (redefined != watched) {
            return null;
        }
        byte[] patched = Patcher.apply(bytes, List.copyOf(handlers.keySet()));
        placed = true;
        return patched;
    }

    private void handle(boolean on) throws ReflectiveOperationException {
        for (Site site : handlers.keySet()) {
            gates.set(
                    watched.getClassLoader(),
                    watched.getProtectionDomain(),
                    watched.getName(),
                    site,
                    on ? handlers.get(site) : null);
        }
    }
}
