package dev.quiver.pools.internal.heap;

import dev.quiver.internal.os.Daemons;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The real {@link Ticker}. Not an executor: those allocate in order to wait, so a full heap ends their thread. */
final class IdleThread implements Ticker {
    static final IdleThread INSTANCE = new IdleThread();

    private volatile Task[] tasks = {};
    private @Nullable Thread thread;

    private IdleThread() {}

    private static final class Task {
        final Runnable work;
        final long periodNanos;
        long dueNanos;

        Task(Runnable work, long periodNanos) {
            this.work = work;
            this.periodNanos = periodNanos;
            dueNanos = System.nanoTime() + periodNanos;
        }
    }

    @Override
    public long nanos() {
        return System.nanoTime();
    }

    @Override
    public synchronized Runnable repeat(Runnable work, long periodNanos) {
        Task task = new Task(work, periodNanos);
        Runnable stop = () -> remove(task);
        Task[] more = Arrays.copyOf(tasks, tasks.length + 1);
        more[tasks.length] = task;
        if (thread == null) {
            thread = Daemons.start("quiver-idle", this::loop);
        }
        tasks = more;
        LockSupport.unpark(thread);
        return stop;
    }

    private synchronized void remove(Task task) {
        tasks = Arrays.stream(tasks).filter(other -> other != task).toArray(Task[]::new);
    }

    private void loop() {
        while (hasTasks()) {
            // An interrupt that stayed set would turn every wait into none.
            Thread.interrupted();
            LockSupport.parkNanos(runDueTasks());
        }
    }

    private synchronized boolean hasTasks() {
        if (tasks.length == 0) {
            thread = null;
        }
        return tasks.length > 0;
    }

    /** Returns the time until the next is due. */
    private long runDueTasks() {
        long waitNanos = tasks.length == 0 ? 0 : Long.MAX_VALUE;
        for (Task task : tasks) {
            long nowNanos = System.nanoTime();
            if (nowNanos - task.dueNanos >= 0) {
                task.dueNanos = nowNanos + task.periodNanos;
                run(task);
            }
            waitNanos = Math.min(waitNanos, task.dueNanos - nowNanos);
        }
        return waitNanos;
    }

    /** A task that fails keeps no other from its turn. */
    private static void run(Task task) {
        try {
            task.work.run();
        } catch (VirtualMachineError e) {
            // The books are as they were, and the next turn tries again. To report it would take heap too.
        } catch (RuntimeException | Error e) {
            report(e);
        }
    }

    private static void report(Throwable failure) {
        try {
            Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), failure);
        } catch (RuntimeException | Error e) {
            // The handler is the program's, and must not end the return of idle memory either.
        }
    }
}
