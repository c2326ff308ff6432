package program;

import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.quiver.tracing.junit.LeakCheck;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.memory.netty.NettyAllocationManager;
import org.apache.arrow.vector.IntVector;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.support.TypeBasedParameterResolver;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Runs a user's tests, and prints how each ended. Those named for a leak are to fail, and no others. */
public final class Suite {
    private static final BufferAllocator EARLY = new RootAllocator();
    private static BufferAllocator supplied;

    private Suite() {}

    public static void main(String[] args) throws ClassNotFoundException {
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        for (String name : args) {
            request.selectors(DiscoverySelectors.selectClass(Class.forName(Suite.class.getName() + "$" + name)));
        }
        LauncherFactory.create().execute(request.build(), listener);
        listener.getSummary()
                .getFailures()
                .forEach(failure ->
                        System.out.println(failure.getTestIdentifier().getDisplayName() + ": "
                                + String.valueOf(failure.getException().getMessage())
                                        .lines()
                                        .findFirst()
                                        .orElse("")));
        System.out.println(listener.getSummary().getTestsSucceededCount() + " passed");
    }

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    @ExtendWith(LeakCheck.class)
    static class PerClass {
        private final BufferAllocator field = new RootAllocator();

        @Test
        void leaksInAField() {
            field.buffer(64);
        }

        @Test
        void leaksInAnOlderAllocator() {
            EARLY.buffer(64);
        }

        @Test
        void leaksWithItsOwnFactory() {
            new RootAllocator(RootAllocator.configBuilder()
                            .allocationManagerFactory(NettyAllocationManager.FACTORY)
                            .build())
                    .buffer(64);
        }

        @Test
        void leaksAnImport() {
            field.wrapForeignAllocation(new ForeignAllocation(64, 4096) {
                @Override
                protected void release0() {}
            });
        }

        @Test
        void growsAndCloses() {
            try (IntVector vector = new IntVector("n", field)) {
                vector.setSafe(1 << 20, 1);
            }
        }
    }

    static class Registered {
        private static final BufferAllocator ROOT = new RootAllocator();

        @RegisterExtension
        static final LeakCheck CHECK = new LeakCheck();

        @Test
        void leaksInAStaticField() {
            ROOT.buffer(64);
        }

        @Test
        void isSupplied(BufferAllocator allocator) {
            supplied = allocator;
        }

        @AfterAll
        static void theSuppliedOneIsClosed() {
            assertThrows(IllegalStateException.class, supplied::assertOpen);
        }
    }

    static class OnAMethod {
        private final BufferAllocator field = new RootAllocator();

        @Test
        @ExtendWith(LeakCheck.class)
        void leaksUnderItsOwnAnnotation() {
            field.buffer(64);
        }
    }

    @ExtendWith(LeakCheck.class)
    static class Resolved {
        @Test
        @ExtendWith(Resolver.class)
        void getsTheOtherResolvers(BufferAllocator allocator) {
            assertSame(EARLY, allocator);
        }
    }

    static class Unannotated {
        @Test
        void leaksUnderAutodetection() {
            EARLY.buffer(64);
        }

        @Test
        void isSuppliedUnasked(BufferAllocator allocator) {
            allocator.buffer(64).close();
        }
    }

    @ExtendWith(LeakCheck.class)
    static class Parallel {
        @Test
        void leaksOnAnotherThread(BufferAllocator allocator) {
            CompletableFuture.runAsync(() -> allocator.buffer(64), task -> new Thread(task).start())
                    .join();
        }
    }

    static class Resolver extends TypeBasedParameterResolver<BufferAllocator> {
        @Override
        public BufferAllocator resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return EARLY;
        }
    }
}
