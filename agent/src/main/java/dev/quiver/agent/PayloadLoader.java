package dev.quiver.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Defines the {@link Payload} under a loader of the program, which never sees it.
 *
 * <p>The payload comes before the program's classes, so that the program's own JNA does no harm. Only where the program
 * ships Quiver does it come after them and fill the gaps, so that {@code Quiver.install()} and the agent share a pool.
 */
final class PayloadLoader extends ClassLoader {
    private static final String AGENT_PACKAGE = "dev.quiver.agent.";
    private static final String PROVIDERS = "META-INF/services/dev.quiver.spi.PoolProvider";

    static {
        registerAsParallelCapable();
    }

    private final boolean programFirst;
    private final Map<String, String> relocations;
    private final List<String> providerPackages;

    private PayloadLoader(@Nullable ClassLoader program, boolean programFirst, Map<String, String> relocations) {
        super("quiver", program);
        this.programFirst = programFirst;
        this.relocations = relocations;
        this.providerPackages = programFirst ? List.of() : providerPackages();
    }

    static PayloadLoader withoutArrow() {
        return new PayloadLoader(getSystemClassLoader(), false, Map.of());
    }

    static PayloadLoader under(ArrowLayout arrow) {
        return new PayloadLoader(arrow.loader(), arrow.hasOwnQuiver(), arrow.relocations());
    }

    <T> T create(String bridgeClass, Class<T> type) {
        try {
            return type.cast(loadClass(Payload.BRIDGE_PACKAGE + bridgeClass)
                    .getConstructor()
                    .newInstance());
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
        if (name.equals(PROVIDERS)) {
            found.addAll(Collections.list(providerLoader().getResources(name)));
        }
        return Collections.enumeration(found);
    }

    private @Nullable Class<?> define(String name) throws ClassNotFoundException {
        try {
            byte[] bytes = Payload.classFile(name);
            if (bytes == null && belongsToProvider(name)) {
                bytes = read(getSystemResource(name.replace('.', '/') + ".class"));
            }
            if (bytes == null) {
                return null;
            }
            if (!relocations.isEmpty() && !name.startsWith("com.sun.jna.")) {
                bytes = new Relocation(relocations).apply(bytes);
            }
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    /** A provider must implement the payload's interface, not the program's, so its package is defined here again. */
    private boolean belongsToProvider(String name) {
        for (String prefix : providerPackages) {
            if (prefix.isEmpty() ? name.indexOf('.') < 0 : name.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    private ClassLoader providerLoader() {
        return programFirst && getParent() != null ? getParent() : getSystemClassLoader();
    }

    private static List<String> providerPackages() {
        List<String> prefixes = new ArrayList<>();
        try {
            for (URL list : Collections.list(getSystemResources(PROVIDERS))) {
                try (InputStream in = list.openStream()) {
                    for (String line : new String(in.readAllBytes(), UTF_8).split("\\R", -1)) {
                        String name = line.split("#", 2)[0].strip();
                        if (!name.isEmpty()) {
                            prefixes.add(name.substring(0, name.lastIndexOf('.') + 1));
                        }
                    }
                }
            }
        } catch (IOException e) {
            throw Console.stop("Cannot read " + PROVIDERS + " on the class path: " + e.getMessage());
        }
        return prefixes;
    }

    private static byte @Nullable [] read(@Nullable URL url) throws IOException {
        if (url == null) {
            return null;
        }
        try (InputStream in = url.openStream()) {
            return in.readAllBytes();
        }
    }
}
