package dev.quiver.tracing.junit;

import dev.quiver.Quiver;
import dev.quiver.internal.settings.Allocators;
import dev.quiver.internal.settings.Settings;
import dev.quiver.tracing.internal.TestWatch;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/**
 * Fails a test that leaves an Arrow buffer open, and names the line that allocated it.
 *
 * <pre>{@code
 * @ExtendWith(LeakCheck.class)
 * class ReaderTest {
 *     @Test
 *     void reads(BufferAllocator allocator) { ... }
 * }
 * }</pre>
 *
 * <p>It records every buffer allocated from before the {@code @BeforeEach} methods until after the {@code @AfterEach}
 * methods: in any allocator, whenever and however that was made. Under parallel execution it counts the test's own thread, and the allocator that it supplies as a parameter. JUnit's autodetection of extensions turns it on for a whole suite.
 *
 * <p>It also fails a test in which the allocator {@code Guard} finds a stray write.
 */
public final class LeakCheck
        implements BeforeEachCallback,
                AfterEachCallback,
                ParameterResolver,
                TestExecutionExceptionHandler,
                LifecycleMethodExecutionExceptionHandler {
    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(LeakCheck.class);
    private static final String COMPLAINT = "complaint";

    private final boolean guarded;

    /** JUnit calls this. */
    public LeakCheck() {
        this(false);
    }

    private LeakCheck(boolean guarded) {
        this.guarded = guarded;
    }

    /** For a static {@code @RegisterExtension} field: the allocator that it supplies is {@code Guard}, from quiver-pools. */
    public static LeakCheck guarded() {
        return new LeakCheck(true);
    }

    /** Of several that a test has, the outermost watches. */
    @Override
    public void beforeEach(ExtensionContext context) {
        ExtensionContext.Store store = context.getStore(NAMESPACE);
        if (store.get(TestWatch.class) == null) {
            boolean parallel = context.getConfigurationParameter("junit.jupiter.execution.parallel.enabled")
                    .map(Boolean::parseBoolean)
                    .orElse(false);
            store.put(TestWatch.class, TestWatch.start(parallel));
            store.put(LeakCheck.class, this);
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        ExtensionContext.Store store = context.getStore(NAMESPACE);
        if (!equals(store.get(LeakCheck.class))) {
            return;
        }
        Optional<AssertionError> leak = Optional.ofNullable(store.remove(TestWatch.class, TestWatch.class))
                .flatMap(TestWatch::stop);
        IllegalStateException complaint = store.remove(COMPLAINT, IllegalStateException.class);
        if (leak.isPresent()) {
            leak.get().initCause(complaint);
            throw leak.get();
        }
        if (complaint != null) {
            throw complaint;
        }
    }

    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable thrown) throws Throwable {
        holdBackOrThrow(context, thrown);
    }

    @Override
    public void handleAfterEachMethodExecutionException(ExtensionContext context, Throwable thrown) throws Throwable {
        holdBackOrThrow(context, thrown);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return (type == BufferAllocator.class || type == RootAllocator.class)
                && !Resolvers.anotherSupports(this, parameter, context);
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        // The key keeps a test from finding the allocator of its class, which the store would otherwise inherit.
        ExtensionContext.Store store = context.getStore(NAMESPACE);
        Supplied supplied = store.get(context.getUniqueId(), Supplied.class);
        if (supplied == null) {
            supplied = new Supplied(newAllocator());
            store.put(context.getUniqueId(), supplied);
            TestWatch watch = store.get(TestWatch.class, TestWatch.class);
            if (watch != null) {
                watch.owns(supplied.allocator());
            }
        }
        return supplied.allocator();
    }

    /** The builder's default is Arena, which is absent without the pools module. */
    private BufferAllocator newAllocator() {

        if (guarded) {
            return Quiver.builder().allocator(Allocators.GUARD).build();
        }
        return Settings.fromEnvironment().allocator() != null
                        || Quiver.allocators().contains("Arena")
                ? Quiver.builder().build()
                : new RootAllocator();
    }

    /** Arrow's own complaint at closing names no line, so it waits to become the cause of ours. */
    private static void holdBackOrThrow(ExtensionContext context, Throwable thrown) throws Throwable {
        ExtensionContext.Store store = context.getStore(NAMESPACE);
        boolean arrowsComplaint = thrown instanceof IllegalStateException
                && String.valueOf(thrown.getMessage()).matches("(?s).*(Memory leaked|closed with outstanding).*");
        if (!arrowsComplaint || store.get(COMPLAINT) != null) {
            throw thrown;
        }
        store.put(COMPLAINT, thrown);
    }

    /** JUnit closes this with the test or class that asked for it. Before 5.13 it knows only its own interface. */
    @SuppressWarnings("deprecation")
    private record Supplied(BufferAllocator allocator)
            implements AutoCloseable, ExtensionContext.Store.CloseableResource {
        @Override
        public void close() {
            allocator.close();
        }
    }
}
