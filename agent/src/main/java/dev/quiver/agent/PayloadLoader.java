package dev.quiver.agent;

import java.io.IOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Defines the {@link Payload} under a loader of the program, which never sees it.
 *
 * <p>The payload comes before the program's classes, so that the program's own JNA does no harm. Only where the program
 * ships Quiver does it come after them and fill the gaps, so that {@code Quiver.install()} and the agent share a pool.
 */
final class PayloadLoader extends ClassLoader {
    private static final String AGENT_PACKAGE = "dev.quiver.agent.";

    static {
        registerAsParallelCapable();
    }

    /** Serves the checks before the program starts, and holds the one JNA that all copies of the core share. */
    static final PayloadLoader WITHOUT_ARROW = new PayloadLoader(getSystemClassLoader(), null, false);

    private final @Nullable ArrowLayout arrow;
    private final boolean programFirst;
    private final OwnProviders providers;

    private PayloadLoader(@Nullable ClassLoader program, @Nullable ArrowLayout arrow, boolean programFirst) {
        super("quiver", program);
        this.arrow = arrow;
        this.programFirst = programFirst;
        providers = programFirst ? new OwnProviders(List.of()) : OwnProviders.onClassPath();
    }

    static PayloadLoader under(ArrowLayout arrow) {
        return new PayloadLoader(arrow.loader(), arrow, arrow.hasOwnQuiver());
    }

    /** A fast path shares no state with the core, so it never needs the program's. */
    static PayloadLoader forFastPath(ArrowLayout arrow) {
        return new PayloadLoader(arrow.loader(), arrow, false);
    }

    <T> T instance(String bridgeClass, Class<T> type) throws ReflectiveOperationException {
        return type.cast(
                loadClass(Payload.BRIDGE_PACKAGE + bridgeClass).getConstructor().newInstance());
    }

    <T> T create(String bridgeClass, Class<T> type) {
        try {
            return instance(bridgeClass, type);
        } catch (ReflectiveOperationException | LinkageError e) {
            throw Console.stop("Cannot load Quiver into this program: " + (e.getCause() == null ? e : e.getCause()));
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        boolean bridge = name.startsWith(Payload.BRIDGE_PACKAGE);
        if (name.startsWith(AGENT_PACKAGE) && !bridge) {
            return Agent.class.getClassLoader().loadClass(name);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> type = findLoadedClass(name);
            if (type == null && (bridge || !programFirst)) {
                type = define(name);
            }
            return type != null ? type : super.loadClass(name, resolve);
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        Class<?> type = define(name);
        if (type == null) {
            throw new ClassNotFoundException(name);
        }
        return type;
    }

    @Override
    public @Nullable URL getResource(String name) {
        URL own = programFirst ? null : findResource(name);
        return own != null ? own : super.getResource(name);
    }

    @Override
    protected @Nullable URL findResource(String name) {
        return Payload.resource(name);
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        URL own = findResource(name);
        if (own == null) {
            return super.getResources(name);
        }
        List<URL> found = new ArrayList<>(List.of(own));
        if (name.equals(OwnProviders.SERVICE_FILE)) {
            found.addAll(Collections.list(providerLoader().getResources(name)));
        }
        return Collections.enumeration(found);
    }

    private @Nullable Class<?> define(String name) throws ClassNotFoundException {
        if (arrow != null && name.startsWith(OwnJna.PACKAGE)) {
            return WITHOUT_ARROW.loadClass(name);
        }
        try {
            byte[] bytes = Payload.classFile(name);
            bytes = bytes == null ? providers.classFile(name) : bytes;
            if (bytes == null) {
                return null;
            }
            bytes = arrow == null ? OwnJna.isolate(name, bytes) : Relocation.apply(bytes, arrow.relocations(bytes));
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    private ClassLoader providerLoader() {
        return programFirst && getParent() != null ? getParent() : getSystemClassLoader();
    }
}
