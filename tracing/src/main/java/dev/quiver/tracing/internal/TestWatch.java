package dev.quiver.tracing.internal;

import dev.quiver.internal.ArrowInternals;
import dev.quiver.internal.Engine;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Records every buffer that one test allocates, for the JUnit extension. */
public final class TestWatch {
    private static final List<TestWatch> RUNNING = new CopyOnWriteArrayList<>();
    private static final Watcher DISPATCHER = TestWatch::dispatch;

    private final Sampler sampler = new Sampler(0, new Roots(), null);
    private final @Nullable Thread onlyThread;

    private TestWatch(@Nullable Thread onlyThread) {
        this.onlyThread = onlyThread;
    }

    /** Makes every later root allocator visible to tests. Between tests, their buffers pass unwatched. */
    public static synchronized void watchNewAllocators() {
        ArrowInternals.initializeArrow();
        Engine.decorateAll(TestWatch::watched);
        AllocationManager.Factory current = Managers.defaultFactory();
        if (current != null) {
            ArrowInternals.setDefaultFactory(watched(current));
        }
    }

    /** Where tests run side by side, a buffer from another thread could be any test's, and is not counted. */
    public static TestWatch start(boolean thisThreadOnly) {
        TestWatch watch = new TestWatch(thisThreadOnly ? Thread.currentThread() : null);
        RUNNING.add(0, watch);
        return watch;
    }

    /** Stops recording. Returns the failure, if buffers are open, with the stack of the largest. */
    public Optional<AssertionError> stop() {
        RUNNING.remove(this);
        LeakReport report = new LeakReport(sampler.open());
        if (report.count() == 0) {
            return Optional.empty();
        }
        AssertionError failure = new AssertionError("The test leaked " + LeakReport.size(report.bytes()) + " in "
                + Output.count(report.count(), "buffer") + ", allocated at "
                + report.largest().site() + "\n"
                + report.print(LeakReport.PRINTED_STACKS));
        failure.setStackTrace(report.largest().userFrames().toArray(StackTraceElement[]::new));
        return Optional.of(failure);
    }

    private static AllocationManager.Factory watched(AllocationManager.Factory factory) {
        return factory instanceof WatchingFactory watching && watching.watcher().equals(DISPATCHER)
                ? factory
                : new WatchingFactory(factory, DISPATCHER);
    }

    private static Watcher.@Nullable Watch dispatch(BufferAllocator allocator, long bytes) {
        for (TestWatch test : RUNNING) {
            if (test.onlyThread == null || test.onlyThread.equals(Thread.currentThread())) {
                return test.sampler.begin(allocator, bytes);
            }
        }
        return null;
    }
}
