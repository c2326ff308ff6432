package dev.quiver.internal.os;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Runs an action at exit, once the program's own shutdown hooks have ended, so that what they close does not look open.
 * The JDK keeps ten places for such actions, uses the first three, and has no public way to take one.
 */
public final class AfterHooks {
    private static final int FIRST_FREE_SLOT = 3;

    private AfterHooks() {}

    /** Returns what cancels it. Where no place can be had, it runs beside those hooks. */
    public static Runnable register(Runnable action) {
        try {
            Class<?> shutdown = Class.forName("java.lang.Shutdown");
            Object lock = requireNonNull(UnsafeAccess.getStatic(shutdown.getDeclaredField("lock")));
            @Nullable
            Runnable[] slots = (Runnable[]) requireNonNull(UnsafeAccess.getStatic(shutdown.getDeclaredField("hooks")));
            synchronized (lock) {
                for (int slot = slots.length - 1; slot >= FIRST_FREE_SLOT; slot--) {
                    if (slots[slot] == null) {
                        int taken = slot;
                        slots[taken] = action;
                        return () -> {
                            synchronized (lock) {
                                slots[taken] = slots[taken] == action ? null : slots[taken];
                            }
                        };
                    }
                }
            }
        } catch (ReflectiveOperationException e) {
            // Another JDK, or one that denies Unsafe.
        }
        return AtExit.register(action);
    }
}
