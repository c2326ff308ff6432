package dev.quiver.tracing.internal;

import dev.quiver.agent.patch.Site;
import dev.quiver.agent.patch.Watch;
import dev.quiver.internal.arrow.Members;
import dev.quiver.internal.diagnostics.Findings;
import dev.quiver.internal.diagnostics.Findings.Finding;
import dev.quiver.internal.diagnostics.Stack;
import dev.quiver.internal.diagnostics.Words;
import dev.quiver.internal.settings.Settings;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BinaryOperator;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.BufferLedger;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Records every buffer that one test allocates, for the JUnit extension. Arrow keeps no list of its allocators and has no hook
 * that all of them call, so this patches the class that they share.
 */
public final class TestWatch {
    private static final List<TestWatch> RUNNING = new CopyOnWriteArrayList<>();
    private static final int FIRST_PRUNING_AT = 256;

    /** Empty once the patch is in place, and null before it is tried. */
    private static @Nullable String whyBlind;

    private final @Nullable Thread onlyThread;
    private final Set<BufferAllocator> supplied = ConcurrentHashMap.newKeySet();
    private final List<Finding> findings = new CopyOnWriteArrayList<>();
    private final Runnable stopListening;
    private final List<Sample> samples = new ArrayList<>();
    private int pruningAt = FIRST_PRUNING_AT;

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

    /**
     * Where tests run side by side, a buffer from another thread could be any test's, and is not counted.
     *
     * @throws AssertionError where it could not see a leak
     */
    public static synchronized TestWatch start(boolean thisThreadOnly) {
        whyBlind = whyBlind == null ? patch() : whyBlind;
        if (!whyBlind.isEmpty()) {
            throw new AssertionError("LeakCheck cannot see Arrow's allocators: " + whyBlind);
        }
        TestWatch watch = new TestWatch(thisThreadOnly ? Thread.currentThread() : null);
        RUNNING.add(0, watch);
        return watch;
    }

    /** That root is this test's alone, so its buffers count on any thread. */
    public void owns(BufferAllocator root) {
        supplied.add(root);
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
        LeakReport report = report();
        if (report.count() == 0) {
            return Optional.empty();
        }
        return Optional.of(failure(
                "The test leaked " + Words.size(report.bytes()) + " in " + Words.count(report.count(), "buffer")
                        + ", allocated at " + report.largest().site() + "\n" + report.print(LeakReport.PRINTED_STACKS),
                report.largest()));
    }

    private synchronized LeakReport report() {
        return new LeakReport(samples, sample -> Optional.empty());
    }

    private synchronized void add(Sample sample) {
        if (samples.size() >= pruningAt) {
            samples.removeIf(old -> old.owner() == null);
            pruningAt = Math.max(FIRST_PRUNING_AT, 2 * samples.size());
        }
        samples.add(sample);
    }

    private static AssertionError failure(String message, Stack where) {
        AssertionError failure = new AssertionError(message);
        failure.setStackTrace(where.userFrames().toArray(StackTraceElement[]::new));
        return failure;
    }

    /** It stays for the life of the JVM, and initializes none of Arrow, which a test may still want to configure. */
    private static String patch() {
        BinaryOperator<@Nullable Object> handler = TestWatch::allocated;
        try {
            return new Watch(
                                    instrumentation(),
                                    RootAllocator.class.getSuperclass(),
                                    Map.of(Site.BUFFER_TESTED, handler, Site.FOREIGN_TESTED, handler))
                            .start()
                    ? ""
                    : "this Arrow cannot be patched. Use Arrow 15 to 20.";
        } catch (IOException
                | ReflectiveOperationException
                | UnmodifiableClassException
                | RuntimeException
                | LinkageError e) {
            return "this JVM does not let it load an agent (" + e
                    + "). Run the tests on a JDK, with -XX:+EnableDynamicAgentLoading, or with -javaagent:quiver-agent.jar.";
        }
    }

    private static Instrumentation instrumentation() throws ClassNotFoundException {
        if (!Boolean.getBoolean(Settings.AGENT_PROPERTY)) {
            return ByteBuddyAgent.install();
        }
        Class<?> agent = ClassLoader.getSystemClassLoader().loadClass("dev.quiver.agent.Agent");
        return (Instrumentation) Members.read(Members.field(agent, "given"), agent);
    }

    private static @Nullable Object allocated(@Nullable Object buffer, @Nullable Object unused) {
        if (buffer instanceof ArrowBuf made && made.getReferenceManager() instanceof BufferLedger ledger) {
            Thread thread = Thread.currentThread();
            for (TestWatch test : RUNNING) {
                if (test.onlyThread == null
                        || test.onlyThread.equals(thread)
                        || test.supplied.contains(ledger.getAllocator().getRoot())) {
                    AllocationManager manager = ledger.getAllocationManager();
                    test.add(new Sample(
                            manager,
                            manager.getSize(),
                            manager.getSize(),
                            new Throwable(),
                            thread.getName(),
                            System.nanoTime()));
                    break;
                }
            }
        }
        return buffer;
    }
}
