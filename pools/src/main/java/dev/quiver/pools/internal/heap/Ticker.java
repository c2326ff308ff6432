package dev.quiver.pools.internal.heap;

import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Time, as a pool sees it. Tests pass in one that they drive. */
public interface Ticker {
    long nanos();

    /** Runs the task at that period until the returned action is run. */
    Runnable repeat(Runnable task, long periodNanos);

    /** The real clock, and one daemon thread for all pools that ends when the last of them has closed. */
    static Ticker real() {
        return Real.INSTANCE;
    }

    /** Behind {@link #real()}. */
    final class Real implements Ticker {
        private static final Real INSTANCE = new Real();

        private final ScheduledThreadPoolExecutor executor = new ScheduledThreadPoolExecutor(1, Real::daemon);

        private Real() {
            executor.setRemoveOnCancelPolicy(true);
            executor.setKeepAliveTime(2, TimeUnit.SECONDS);
            executor.allowCoreThreadTimeOut(true);
        }

        @Override
        public long nanos() {
            return System.nanoTime();
        }

        @Override
        public Runnable repeat(Runnable task, long periodNanos) {
            Future<?> future = executor.scheduleWithFixedDelay(
                    () -> survive(task), periodNanos, periodNanos, TimeUnit.NANOSECONDS);
            return () -> future.cancel(false);
        }

        /** A task that throws is never run again, and one full heap must not end the return of idle memory. */
        private static void survive(Runnable task) {
            try {
                task.run();
            } catch (RuntimeException | OutOfMemoryError e) {
                Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), e);
            }
        }

        /** It inherits nothing that could keep the first user's class loader alive. */
        private static Thread daemon(Runnable work) {
            Thread thread = new Thread(null, work, "quiver-idle", 0, false);
            thread.setDaemon(true);
            thread.setContextClassLoader(null);
            return thread;
        }
    }
}
