package dev.quiver.pools.internal.heap.base;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Guards arithmetic, and is never held across a system call. It is neither fair nor reentrant.
 *
 * <p>Not a monitor, and a virtual thread never parks here. One that did would go to the back of its scheduler's queue,
 * and take with it any lock that it held; thousands would then line up behind it and wake one per turn of that queue.
 * As it is, a holder is always on a carrier, and waits only for the operating system.
 */
public final class SpinLock {
    /** A few microseconds: more than any holder needs while it is running. */
    private static final int SPINS = 200;

    /** After that the holder has lost its core, so a waiter gives up its own, for about the least that a timer can. */
    private static final long RETRY_NANOS = 20_000;

    private static final @Nullable Class<?> VIRTUAL_THREAD = virtualThreadClass();

    static {
        // Resolved now, since the first wait may come when the stack or the heap has no room for that.
        LockSupport.parkNanos(0);
        Thread.onSpinWait();
    }

    private final AtomicInteger taken = new AtomicInteger();

    public void lock() {
        for (int tries = 0; taken.get() != 0 || !taken.compareAndSet(0, 1); tries++) {
            pause(tries);
        }
    }

    public void unlock() {
        taken.lazySet(0);
    }

    public boolean isTaken() {
        return taken.get() != 0;
    }

    /** Waits a little for a lock that was taken at that many tries. */
    public static void pause(int tries) {
        if (tries < SPINS || Thread.currentThread().getClass() == VIRTUAL_THREAD) {
            Thread.onSpinWait();
        } else {
            LockSupport.parkNanos(RETRY_NANOS);
        }
    }

    private static @Nullable Class<?> virtualThreadClass() {
        return Class.forName(Thread.class.getModule(), "java.lang.VirtualThread");
    }
}
