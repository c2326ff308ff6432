package dev.quiver.tracing.internal;

/** Runs an action when the JVM exits, unless it is cancelled first. */
public final class AtExit {
    private final Thread hook;

    public AtExit(Runnable action) {
        hook = new Thread(action, "quiver-trace-exit");
    }

    public void register() {
        unlessExiting(() -> Runtime.getRuntime().addShutdownHook(hook));
    }

    public void cancel() {
        unlessExiting(() -> Runtime.getRuntime().removeShutdownHook(hook));
    }

    private static void unlessExiting(Runnable change) {
        try {
            change.run();
        } catch (IllegalStateException e) {
            // The hooks already run. An allocator made or closed in one of them must still work.
        }
    }
}
