package dev.quiver.tracing.internal;

import dev.quiver.internal.Engine;
import dev.quiver.internal.Findings;
import dev.quiver.internal.Findings.Finding;
import dev.quiver.internal.Stack;
import dev.quiver.internal.Words;
import dev.quiver.internal.arrow.ArrowInternals;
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
    private final List<Finding> findings = new CopyOnWriteArrayList<>();
    private final Runnable stopListening;

    private TestWatch(@Nullable Thread onlyThread) {
        this.onlyThread = onlyThread;
        stopListening = Findings.listen(finding -> {
            if (findings.isEmpty()
                    && (onlyThread == null
                            || onlyThread.equals(finding.nearest().thread()))) {
                findings.add(finding);
            }
        });
    }

    /** Makes every later root allocator visible to tests. Between tests, their buffers pass unwatched. */
    public static synchronized void watchNewAllocators() {
        ArrowInternals.initializeArrow();
        Engine.decorateAll(TestWatch::watched);
        try {
            ArrowInternals.setDefaultFactory(watched(ArrowInternals.defaultFactory()));
        } catch (RuntimeException e) {
            // Arrow finds no manager of its own, so there is no default to watch.
        }
    }

    /** Where tests run side by side, a buffer from another thread could be any test's, and is not counted. */
    public static TestWatch start(boolean thisThreadOnly) {
        TestWatch watch = new TestWatch(thisThreadOnly ? Thread.currentThread() : null);
        RUNNING.add(0, watch);
        return watch;
    }

    /** Stops recording. Returns the failure: Guard's first finding, or the open buffers with the stack of the largest. */
    public Optional<AssertionError> stop() {
        RUNNING.remove(this);
        Findings.search();
        stopListening.run();
        if (!findings.isEmpty()) {
            Finding first = findings.get(0);
            return Optional.of(
                    failure("Guard found " + first.text(), first.nearest().stack()));
        }
        LeakReport report = new LeakReport(sampler.open(), allocator -> Optional.empty());
        if (report.count() == 0) {
            return Optional.empty();
        }
        return Optional.of(failure(
                "The test leaked " + Words.size(report.bytes()) + " in "
                        + Words.count(report.count(), "buffer") + ", allocated at "
                        + report.largest().site() + "\n"
                        + report.print(LeakReport.PRINTED_STACKS),
                report.largest()));
    }

    private static AssertionError failure(String message, Stack where) {
        AssertionError failure = new AssertionError(message);
        failure.setStackTrace(where.userFrames().toArray(StackTraceElement[]::new));
        return failure;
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
