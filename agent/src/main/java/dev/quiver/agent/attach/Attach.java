package dev.quiver.agent.attach;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;

/**
 * The only class that stays on the program's class path. Later releases will find this one there and call it, so it
 * does nothing but load their jar apart. That also keeps the JDK's internals, which they open, from the program.
 */
public final class Attach {
    /** Two visits would patch the same methods. */
    private static final Semaphore TURN = new Semaphore(1);

    private Attach() {}

    /** Takes the agent's jar and the visit's folder, on a line each. */
    public static void agentmain(String argument, Instrumentation instrumentation) {
        String[] paths = argument.split("\n", 2);
        Runnable visit = () -> {
            try (URLClassLoader loader = apart(Path.of(paths[0]).toUri().toURL())) {
                loader.loadClass(Attach.class.getPackageName() + ".Visit")
                        .getMethod("run", Instrumentation.class, Path.class, Semaphore.class)
                        .invoke(null, instrumentation, Path.of(paths[1]), TURN);
            } catch (IOException | ReflectiveOperationException | LinkageError e) {
                System.err.println("quiver: attach failed: " + (e.getCause() == null ? e : e.getCause()));
            }
        };
        Thread thread = new Thread(null, visit, "quiver-attach", 0, false);
        thread.setDaemon(true);
        thread.start();
    }

    /** Bytes by the name of each part of the resident size; empty where the system does not tell. */
    @SuppressWarnings("unchecked")
    public static Map<String, Long> breakdown(Instrumentation instrumentation, List<Object> roots)
            throws IOException, ReflectiveOperationException {
        try (URLClassLoader loader =
                apart(Attach.class.getProtectionDomain().getCodeSource().getLocation())) {
            return (Map<String, Long>) loader.loadClass(Attach.class.getPackageName() + ".Breakdown")
                    .getMethod("of", Instrumentation.class, List.class)
                    .invoke(null, instrumentation, roots);
        }
    }

    private static URLClassLoader apart(URL jar) {
        return new URLClassLoader("quiver-attach", new URL[] {jar}, ClassLoader.getPlatformClassLoader());
    }
}
