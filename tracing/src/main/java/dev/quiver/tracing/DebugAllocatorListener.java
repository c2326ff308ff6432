package dev.quiver.tracing;

import dev.quiver.internal.os.AtExit;
import dev.quiver.internal.settings.TraceSettings;
import dev.quiver.internal.text.Notices;
import dev.quiver.tracing.internal.StackLog;
import java.io.PrintStream;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.AllocationOutcome;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Prints who allocates: a line for each allocation, the stack of the first few and of every failure, and a summary
 * by size and call site when it is closed or the JVM exits. It works on any allocator, and is safe across threads.
 *
 * <pre>{@code
 * try (DebugAllocatorListener listener = DebugAllocatorListener.builder().stacks(3).build();
 *         BufferAllocator allocator = new RootAllocator(listener, Long.MAX_VALUE)) {
 *     ...
 * }
 * }</pre>
 *
 * <p>It throws nothing of its own. The listener that it chains to may still stop an allocation by throwing from {@code
 * onPreAllocation} or {@code onFailedAllocation}. From the other methods a throw would make Arrow lose track of
 * memory, so it is reported on stderr instead.
 */
public final class DebugAllocatorListener implements AllocationListener, AutoCloseable {
    private record Attempt(long bytes, Throwable origin) {}

    private final StackLog log;
    private final AllocationListener next;
    private volatile Runnable cancelExit = () -> {};
    private final AtomicBoolean closed = new AtomicBoolean();

    /** Arrow tells no listener when the manager itself fails. That shows only as an attempt that never ended. */
    private final Map<Thread, Attempt> attempts = new ConcurrentHashMap<>();

    private DebugAllocatorListener(Builder builder) {
        log = new StackLog(builder.out, builder.stackCount, builder.minBytes, builder.maxBytes);
        next = builder.next;
    }

    /** Starts with ten stacks, every size, {@code System.err} and no other listener. */
    public static Builder builder() {
        return new Builder();
    }

    @Override
    public void onPreAllocation(long size) {
        reportUnfinished(Thread.currentThread());
        next.onPreAllocation(size);
        attempts.put(Thread.currentThread(), new Attempt(size, new Throwable()));
    }

    @Override
    public void onAllocation(long size) {
        Attempt attempt = attempts.remove(Thread.currentThread());
        log.allocated(size, attempt == null ? new Throwable() : attempt.origin());
        contain(() -> next.onAllocation(size));
    }

    @Override
    public boolean onFailedAllocation(long size, AllocationOutcome outcome) {
        attempts.remove(Thread.currentThread());
        log.refused(size, outcome);
        return next.onFailedAllocation(size, outcome);
    }

    @Override
    public void onRelease(long size) {
        log.released(size);
        contain(() -> next.onRelease(size));
    }

    @Override
    public void onChildAdded(BufferAllocator parentAllocator, BufferAllocator childAllocator) {
        contain(() -> next.onChildAdded(parentAllocator, childAllocator));
    }

    @Override
    public void onChildRemoved(BufferAllocator parentAllocator, BufferAllocator childAllocator) {
        contain(() -> next.onChildRemoved(parentAllocator, childAllocator));
    }

    /** Prints the summary, once. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            cancelExit.run();
            attempts.keySet().forEach(this::reportUnfinished);
            log.printSummary();
        }
    }

    private void reportUnfinished(Thread thread) {
        Attempt attempt = attempts.remove(thread);
        if (attempt != null) {
            log.failed(attempt.bytes(), "the memory manager gave no buffer", attempt.origin());
        }
    }

    private static void contain(Runnable call) {
        try {
            call.run();
        } catch (RuntimeException | AssertionError e) {
            Notices.once("the chained AllocationListener threw " + e.getClass().getName()
                    + " where Arrow allows no exception. It was ignored.");
        }
    }

    /** Collects the options of a listener. */
    public static final class Builder {
        private int stackCount = TraceSettings.DEFAULT_STACK_COUNT;
        private long minBytes;
        private long maxBytes = Long.MAX_VALUE;
        private PrintStream out = System.err;
        private AllocationListener next = AllocationListener.NOOP;

        private Builder() {}

        /** How many of the printed allocations get their stack printed too. */
        public Builder stacks(int count) {
            if (count < 0) {
                throw new IllegalArgumentException("The count of stacks is " + count + ", but cannot be negative.");
            }
            stackCount = count;
            return this;
        }

        /** Prints only allocations of these sizes, both included. Totals, failures and the summary cover all. */
        public Builder sizes(long minBytes, long maxBytes) {
            if (minBytes > maxBytes) {
                throw new IllegalArgumentException(
                        "No size lies from " + minBytes + " to " + maxBytes + ". Give the smaller one first.");
            }
            this.minBytes = minBytes;
            this.maxBytes = maxBytes;
            return this;
        }

        /** Where to print. */
        public Builder printTo(PrintStream out) {
            this.out = Objects.requireNonNull(out, "out");
            return this;
        }

        /** The program's own listener, which gets every call too. */
        public Builder chainTo(AllocationListener next) {
            this.next = Objects.requireNonNull(next, "next");
            return this;
        }

        /** Makes the listener. */
        public DebugAllocatorListener build() {
            DebugAllocatorListener listener = new DebugAllocatorListener(this);
            listener.cancelExit = AtExit.register(listener::close);
            return listener;
        }
    }
}
