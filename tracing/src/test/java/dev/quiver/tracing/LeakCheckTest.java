package dev.quiver.tracing;

import static dev.quiver.tracing.Fixtures.lineAbove;
import static dev.quiver.tracing.Fixtures.onThread;
import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.Quiver;
import dev.quiver.internal.os.RawMemory;
import dev.quiver.tracing.junit.LeakCheck;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.testkit.engine.EngineExecutionResults;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Event;

/** Runs the sample classes below, which the build's own run skips because they are static and nested. */
class LeakCheckTest {
    private static String leakingLine;

    @ExtendWith(LeakCheck.class)
    static class Samples {
        private static ArrowBuf fixture;
        private final BufferAllocator field = new RootAllocator();
        private ArrowBuf perTest;

        @BeforeAll
        static void allocateFixture(BufferAllocator allocator) {
            fixture = allocator.buffer(8);
        }

        @BeforeEach
        void allocate() {
            perTest = field.buffer(8);
        }

        @AfterEach
        void release() {
            perTest.close();
            field.close();
        }

        @AfterAll
        static void releaseFixture() {
            fixture.close();
        }

        @Test
        void clean(BufferAllocator allocator) {
            allocator.buffer(64).close();
        }

        @Test
        void supplied(BufferAllocator allocator) {
            allocator.buffer(64);
            leakingLine = lineAbove();
        }

        @Test
        void inAField() {
            field.buffer(64);
            leakingLine = lineAbove();
        }

        @Test
        void neverClosed() {
            new RootAllocator().buffer(64);
            leakingLine = lineAbove();
        }

        @Test
        void built() {
            try (BufferAllocator root = Quiver.builder().build()) {
                root.buffer(64);
                leakingLine = lineAbove();
            }
        }

        @Test
        void onAnotherThread(BufferAllocator allocator) throws InterruptedException {
            onThread("worker", () -> allocator.buffer(64));
            leakingLine = lineAbove();
        }
    }

    static class Guarded {
        @RegisterExtension
        static final LeakCheck CHECK = LeakCheck.guarded();

        @Test
        void writesLate(BufferAllocator allocator) {
            ArrowBuf buffer = allocator.buffer(64);
            buffer.close();
            leakingLine = lineAbove();
            RawMemory.putLong(buffer.memoryAddress(), 1);
        }

        @Test
        void writesInTime(BufferAllocator allocator) {
            try (ArrowBuf buffer = allocator.buffer(64)) {
                RawMemory.putLong(buffer.memoryAddress() + 56, 1);
            }
        }
    }

    @Test
    void aFindingOfGuardFailsItsTestAndNoOther() {
        EngineExecutionResults results = EngineTestKit.engine("junit-jupiter")
                .selectors(DiscoverySelectors.selectClass(Guarded.class))
                .execute();

        assertThat(results.testEvents().succeeded().count()).isEqualTo(1);
        assertThat(results.testEvents().failed().list())
                .singleElement()
                .asString()
                .contains("writesLate", "Guard found a write after close", leakingLine);
    }

    @ParameterizedTest
    @ValueSource(strings = {"supplied", "inAField", "neverClosed", "built", "onAnotherThread"})
    void aLeakFailsTheTestAndNamesTheLine(String sample) {
        List<Event> failures = run(sample).allEvents().failed().list();

        assertThat(failures).hasSize(1);
        Throwable thrown = failures.get(0)
                .getRequiredPayload(TestExecutionResult.class)
                .getThrowable()
                .orElseThrow();
        assertThat(thrown).isInstanceOf(AssertionError.class);
        assertThat(thrown.getMessage().lines().findFirst().orElseThrow())
                .startsWith("The test leaked 64 bytes in 1 buffer, allocated at ")
                .endsWith(leakingLine);
        assertThat(thrown.getStackTrace()[0].toString()).endsWith(leakingLine);
    }

    @Test
    void aTestThatClosesItsBuffersPassesBesideOpenFixtures() {
        EngineExecutionResults results = run("clean");

        assertThat(results.allEvents().failed().count()).isZero();
        assertThat(results.testEvents().succeeded().count()).isEqualTo(1);
    }

    private static EngineExecutionResults run(String sample) {
        Method method = Stream.of(Samples.class.getDeclaredMethods())
                .filter(candidate -> candidate.getName().equals(sample))
                .findFirst()
                .orElseThrow();
        return EngineTestKit.engine("junit-jupiter")
                .selectors(DiscoverySelectors.selectMethod(Samples.class, method))
                .execute();
    }
}
