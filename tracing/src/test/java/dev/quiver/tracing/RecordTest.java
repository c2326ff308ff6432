package dev.quiver.tracing;

import static dev.quiver.tracing.Fixtures.EVERY_ALLOCATOR;
import static dev.quiver.tracing.Fixtures.files;
import static dev.quiver.tracing.Fixtures.onThread;
import static dev.quiver.tracing.Fixtures.onlyFile;
import static dev.quiver.tracing.Fixtures.traced;
import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.tracing.internal.file.TraceReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RecordTest {
    @RegisterExtension
    final Stderr stderr = new Stderr();

    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource(EVERY_ALLOCATOR)
    void sizesOrderAndThreadsAreRecorded(String name) throws Exception {
        try (BufferAllocator root = traced(name, "record", folder).build()) {
            ArrowBuf first = root.buffer(1000);
            ArrowBuf second = root.buffer(64);
            onThread("other", first::close);
            second.close();
        }
        List<String> events = new ArrayList<>();
        try (TraceReader reader = TraceReader.open(onlyFile(folder, ".qtrace"))) {
            while (reader.next()) {
                events.add((reader.isAllocation() ? "+" : "-")
                        + reader.sizeBytes()
                        + (reader.thread() == Thread.currentThread().getId() ? "" : " elsewhere"));
            }
            assertThat(reader.wasCutShort()).isFalse();
        }
        assertThat(events).containsExactly("+1024", "+64", "-1024 elsewhere", "-64");
        assertThat(stderr.text()).contains("recorded 4 events in " + folder);
    }

    @Test
    void busyAndInterruptedThreadsLoseNoEventAndTheFileIsCompact() throws IOException {
        try (BufferAllocator root = traced("Arena", "record", folder).build()) {
            IntStream.range(0, 50_000).parallel().forEach(i -> {
                Thread.currentThread().interrupt();
                root.buffer(1024).close();
                assertThat(Thread.interrupted()).isTrue();
            });
        }
        Path trace = onlyFile(folder, ".qtrace");
        int events = 0;
        try (TraceReader reader = TraceReader.open(trace)) {
            while (reader.next()) {
                events++;
            }
            assertThat(reader.liveBytes()).isZero();
        }
        assertThat(events).isEqualTo(100_000);
        assertThat(Files.size(trace)).isLessThan(8L * events);
    }

    @Test
    void twoAllocatorsWriteTwoFilesInAFolderThatIsMadeForThem() throws IOException {
        Path nested = folder.resolve("new folder/traces");
        traced("Arena", "record", nested).build().close();
        traced("Arena", "record", nested).build().close();
        String stem = "quiver-" + ProcessHandle.current().pid();
        assertThat(files(nested, ".qtrace"))
                .containsExactlyInAnyOrder(nested.resolve(stem + ".qtrace"), nested.resolve(stem + "-2.qtrace"));
    }
}
