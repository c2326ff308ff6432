package dev.quiver.tracing;

import static dev.quiver.tracing.Fixtures.EVERY_ALLOCATOR;
import static dev.quiver.tracing.Fixtures.MIB;
import static dev.quiver.tracing.Fixtures.lineAbove;
import static dev.quiver.tracing.Fixtures.traced;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.quiver.Quiver;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class StacksTest {
    @RegisterExtension
    final Stderr stderr = new Stderr();

    @TempDir
    Path folder;

    @Test
    void theFirstMatchingAllocationsGetAStackAndTheRestALine() {
        try (DebugAllocatorListener listener = DebugAllocatorListener.builder()
                        .stacks(2)
                        .sizes(100, 2000)
                        .build();
                BufferAllocator root = Quiver.builder().listener(listener).build()) {
            for (int bytes : new int[] {8, 1024, 4096, 1024, 1024}) {
                root.buffer(bytes).close();
            }
        }
        List<String> lines = stderr.text()
                .lines()
                .filter(line -> !line.matches("    (via|\\.\\.\\.|at (?!dev)).*"))
                .toList();
        assertThat(lines)
                .zipSatisfy(
                        List.of(
                                "quiver: allocation 2: 1024 bytes, total 1032, live 1024",
                                "    at dev.*StacksTest.java.*",
                                "quiver: allocation 4: 1024 bytes, total 6152, live 1024",
                                "    at dev.*StacksTest.java.*",
                                "quiver: allocation 5: 1024 bytes, total 7176, live 1024",
                                "quiver: summary: 5 allocations of .*7176 bytes.*peak 4 KiB, still open 0 B, 0 failed",
                                " +size +count +total +call site",
                                " +4096 +1 +4 KiB .*StacksTest.java.*",
                                " +1024 +3 +3 KiB .*StacksTest.java.*",
                                " +8 +1 +8 B .*StacksTest.java.*"),
                        (line, pattern) -> assertThat(line).matches(pattern));
    }

    @ParameterizedTest
    @CsvSource({
        "Netty,1048576,true",
        "Netty,1048576,false",
        "Mmap:limit=1m,1073741824,true",
        "Mmap:limit=1m,1073741824,false"
    })
    void aFailureAlwaysGetsItsStack(String spec, long arrowsLimit, boolean asListener) {
        String line;
        try (DebugAllocatorListener listener =
                        DebugAllocatorListener.builder().stacks(0).sizes(1, 2).build();
                BufferAllocator root = traced(spec, asListener ? "none" : "stacks", folder)
                        .set("trace.stacks", "0")
                        .listener(asListener ? listener : AllocationListener.NOOP)
                        .maxAllocation(arrowsLimit)
                        .build()) {
            assertThatExceptionOfType(OutOfMemoryException.class).isThrownBy(() -> root.buffer(2 * MIB));
            line = lineAbove();
        }
        assertThat(stderr.text())
                .containsOnlyOnce("failed to allocate 2097152 bytes")
                .containsSubsequence("failed to allocate", line, "1 failed");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theProgramsListenerGetsEveryCallAndCanMakeRoom(boolean asListener) {
        List<String> calls = new ArrayList<>();
        List<ArrowBuf> spare = new ArrayList<>();
        AllocationListener own = listener(name -> {
            calls.add(name);
            if (name.equals("onFailedAllocation")) {
                spare.remove(0).close();
            }
        });
        try (DebugAllocatorListener debug =
                        DebugAllocatorListener.builder().chainTo(own).build();
                BufferAllocator root = traced("Unsafe", asListener ? "none" : "stacks", folder)
                        .listener(asListener ? debug : own)
                        .build();
                BufferAllocator child = root.newChildAllocator("child", 0, 64)) {
            spare.add(child.buffer(64));
            child.buffer(64).close();
        }
        assertThat(String.join(" ", calls))
                .isEqualTo("onChildAdded onPreAllocation onAllocation onPreAllocation onFailedAllocation onRelease"
                        + " onAllocation onRelease onChildRemoved");
    }

    @Test
    void neitherABrokenStreamNorAThrowingListenerReachesArrow() {
        PrintStream broken = new PrintStream(OutputStream.nullOutputStream()) {
            @Override
            public void print(String text) {
                throw new IllegalStateException("broken");
            }
        };
        AllocationListener throwing = listener(name -> {
            if (!name.equals("onPreAllocation")) {
                throw new UnsupportedOperationException(name);
            }
        });
        try (DebugAllocatorListener debug = DebugAllocatorListener.builder()
                        .printTo(broken)
                        .chainTo(throwing)
                        .build();
                BufferAllocator root = Quiver.builder().listener(debug).build();
                BufferAllocator child = root.newChildAllocator("child", 0, 64)) {
            child.buffer(64).close();
            assertThat(root.getAllocatedMemory()).isZero();
        }
        assertThat(stderr.text()).containsOnlyOnce("threw java.lang.UnsupportedOperationException");
    }

    @Test
    void theProgramsListenerCanStillRefuseAnAllocation() {
        AllocationListener refusing = listener(name -> {
            throw new ArithmeticException("over budget");
        });
        try (DebugAllocatorListener debug =
                        DebugAllocatorListener.builder().chainTo(refusing).build();
                BufferAllocator root = Quiver.builder().listener(debug).build()) {
            assertThatExceptionOfType(ArithmeticException.class).isThrownBy(() -> root.buffer(8));
        }
    }

    @ParameterizedTest
    @MethodSource(EVERY_ALLOCATOR)
    void theSummaryShowsAValidityBufferForEachBatchWithNoNulls(String name) {
        Schema schema = new Schema(List.of(Field.nullable("n", new ArrowType.Int(32, true))));
        try (BufferAllocator root = traced(name, "stacks", folder).build();
                VectorSchemaRoot vectors = VectorSchemaRoot.create(schema, root)) {
            for (int i = 0; i < 3; i++) {
                try (ArrowBuf values = root.buffer(4 * 8192);
                        ArrowRecordBatch batch = new ArrowRecordBatch(
                                8192, List.of(new ArrowFieldNode(8192, 0)), List.of(root.getEmpty(), values))) {
                    new VectorLoader(vectors).load(batch);
                }
            }
        }
        assertThat(stderr.text())
                .containsPattern(" 1024 +3 +3 KiB .*StacksTest.java:\\d+\\) in BitVectorHelper.loadValidityBuffer");
    }

    private static AllocationListener listener(Consumer<String> onCall) {
        return (AllocationListener) Proxy.newProxyInstance(
                StacksTest.class.getClassLoader(),
                new Class<?>[] {AllocationListener.class},
                (proxy, method, arguments) -> {
                    onCall.accept(method.getName());
                    return true;
                });
    }
}
