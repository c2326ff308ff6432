package dev.quiver.pools.internal.heap;

/** Time, as a pool sees it. Tests pass in one that they drive. */
public interface Ticker {
    long nanos();

    /** Runs the task at that period until the returned action is run. */
    Runnable repeat(Runnable task, long periodNanos);

    /** The real clock, and one daemon thread for all pools that ends when the last of them has closed. */
    static Ticker real() {
        return IdleThread.INSTANCE;
    }
}
