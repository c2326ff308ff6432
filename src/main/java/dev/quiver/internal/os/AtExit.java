package dev.quiver.internal.os;

/** Runs an action when the JVM exits. */
public final class AtExit {
    private AtExit() {}

    /** Returns what cancels it. */
    public static Runnable register(Runnable action) {
        Thread hook = new Thread(action, "quiver-exit");
        unlessExiting(() -> Runtime.getRuntime().addShutdownHook(hook));
        return () -> unlessExiting(() -> Runtime.getRuntime().removeShutdownHook(hook));
    }

    private static void unlessExiting(Runnable change) {
        try {
            change.run();
        } catch (IllegalStateException e) {
            // The hooks already run. An allocator made or closed in one of them must still work.
        }
    }
}
