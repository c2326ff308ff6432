package dev.quiver.tracing;

import static dev.quiver.tracing.Fixtures.EVERY_ALLOCATOR;
import static dev.quiver.tracing.Fixtures.MIB;
import static dev.quiver.tracing.Fixtures.lineAbove;
import static dev.quiver.tracing.Fixtures.onThread;
import static dev.quiver.tracing.Fixtures.onlyFile;
import static dev.quiver.tracing.Fixtures.traced;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.quiver.Quiver;
import dev.quiver.SettingsException;
import dev.quiver.ipc.ArrowFiles;
import dev.quiver.tracing.internal.file.TraceReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class LeaksTest {
    @RegisterExtension
    final Stderr stderr = new Stderr();

    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource(EVERY_ALLOCATOR)
    void closingWithABufferOpenNamesItsLineThreadAndOwnerAfterTransfer(String name) throws IOException {
        BufferAllocator root = traced(name, "leaks,record,stacks", folder)
                .set("trace.stacks", "0")
                .build();
        BufferAllocator from = root.newChildAllocator("from", 0, MIB);
        BufferAllocator to = root.newChildAllocator("to", 0, MIB);
        root.buffer(512).close();
        ArrowBuf buffer = from.buffer(2048);
        String line = lineAbove();
        buffer.getReferenceManager().transferOwnership(buffer, to);
        buffer.close();

        assertThatIllegalStateException().isThrownBy(root::close).withMessageContaining("Memory leaked: (2048)");

        String report = Files.readString(onlyFile(folder, "-leaks.txt"));
        assertThat(report.lines().toList().get(1))
                .matches("  2 KiB \\(2048 bytes\\) in 1 buffer, age \\d+\\.\\d{3} s, thread \"main\", "
                        + "owned by allocator \"to\"");
        assertThat(report.lines().toList().get(2)).endsWith(line);
        assertThat(report).contains("sampling missed nothing").doesNotContain("512");
        assertThat(stderr.text()).contains(report);
    }

    @Test
    void importedMemoryIsNotBlamedOnSamplingWithoutTheAgent() {
        try (BufferAllocator root = traced("Arena", "leaks", folder).build()) {
            for (int small = 0; small < 5000; small++) {
                root.buffer(64).close();
            }
            ArrowBuf imported = root.wrapForeignAllocation(new ForeignAllocation(300 * MIB, 4096) {
                @Override
                protected void release0() {}
            });
            assertThat(Tracing.leakReport(root)).contains("imported memory").doesNotContain("Sampling");
            imported.close();
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aMappedBatchIsListedProfiledAndNotedInTheTrace() throws IOException {
        try (BufferAllocator root =
                        traced("Arena", "leaks,profile,record", folder).build();
                ArrowReader reader = ArrowFiles.map(Path.of("../src/test/resources/everyday/plain.arrow"), root)) {
            reader.loadNextBatch();
            String line = lineAbove();
            assertThat(Tracing.leakReport(root)).contains("in 1 mapped buffer", line, "That is all the open memory");
        }
        assertThat(Files.readString(onlyFile(folder, "-peak.collapsed"))).contains(";[mapped] ");
        try (TraceReader trace = TraceReader.open(onlyFile(folder, ".qtrace"))) {
            while (trace.next()) {
                assertThat(trace.sizeBytes()).isPositive();
            }
            assertThat(trace.foreignPeakBytes()).isPositive();
        }
    }

    @Test
    void aRefusalNamesTheAllocatorAndItsHolders() {
        try (BufferAllocator root = traced("Netty", "leaks", folder).build();
                BufferAllocator child = root.newChildAllocator("small", 0, MIB)) {
            ArrowBuf hog = child.buffer(MIB);
            String line = lineAbove();
            assertThatExceptionOfType(OutOfMemoryException.class).isThrownBy(() -> child.buffer(8));
            assertThat(stderr.text()).contains("the allocator \"small\", whose limit is 1 MiB, refused 8 bytes", line);
            hog.close();
        }
    }

    @Test
    void aCleanCloseSaysAndWritesNothing() {
        try (BufferAllocator root = traced("Unsafe", "leaks", folder).build()) {
            root.buffer(MIB).close();
        }
        assertThat(stderr.text()).isEmpty();
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void theUsersFrameComesBeforeArrowsAndEqualStacksAreGrouped() throws Exception {
        try (BufferAllocator root = traced("Netty", "leaks", folder).build()) {
            // Not List.of, whose forEach may call from a different line for each element.
            List<IntVector> vectors = new ArrayList<>(List.of(new IntVector("a", root), new IntVector("b", root)));
            vectors.forEach(vector -> vector.allocateNew(100));
            String line = lineAbove();

            String report = Tracing.leakReport(root);

            assertThat(report).containsSubsequence("1 KiB (1024 bytes) in 2 buffers", "at ", line, "via org.apache");
            assertThat(report.lines().toList().get(2)).endsWith(line);
            AutoCloseables.close(vectors);
            assertThat(Tracing.leakReport(root)).startsWith("No buffers are open");
        }
    }

    @Test
    void samplingCatchesEveryLargeBufferAndStatesExactlyWhatItMissed() throws Exception {
        try (BufferAllocator root = traced("Arena", "leaks", folder).build()) {
            List<ArrowBuf> open = new ArrayList<>();
            for (int i = 0; i < 5000; i++) {
                open.add(root.buffer(64));
            }
            for (int i = 0; i < 20; i++) {
                open.add(root.buffer(MIB));
            }

            String report = Tracing.leakReport(root);

            Matcher small =
                    Pattern.compile("\\((\\d+) bytes\\) in 1,0\\d\\d buffers").matcher(report);
            assertThat(small.find()).as(report).isTrue();
            assertThat(report)
                    .contains("(20971520 bytes) in 20 buffers")
                    .contains("(" + (5000 * 64 - Long.parseLong(small.group(1))) + " bytes). Sampling may have missed")
                    .contains("quiver.trace.sample=all");
            AutoCloseables.close(open);
        }
    }

    @Test
    void oneSettingRecordsEverything() throws Exception {
        try (BufferAllocator root =
                traced("Arena", "leaks", folder).set("trace.sample", "all").build()) {
            List<ArrowBuf> open = new ArrayList<>();
            for (int i = 0; i < 3000; i++) {
                open.add(root.buffer(8));
            }
            assertThat(Tracing.leakReport(root)).contains("in 3,000 buffers,", "That is all the open memory.");
            AutoCloseables.close(open);
        }
    }

    @Test
    void aChildsReportHoldsOnlyItsOwnBuffers() {
        try (BufferAllocator root = traced("Unsafe", "leaks", folder).build();
                BufferAllocator child = root.newChildAllocator("child", 0, MIB);
                ArrowBuf ofRoot = root.buffer(256);
                ArrowBuf ofChild = child.buffer(128)) {
            assertThat(Tracing.leakReport(child))
                    .contains(ofChild.capacity() + " bytes in 1 buffer")
                    .doesNotContain(ofRoot.capacity() + " bytes");
        }
    }

    @Test
    void namesCannotSteerTheTerminal() throws Exception {
        try (BufferAllocator root = traced("Unsafe", "leaks", folder).build();
                BufferAllocator child = root.newChildAllocator("a\nb %s", 0, MIB)) {
            List<ArrowBuf> open = new ArrayList<>();
            onThread("red\033[31m", () -> open.add(child.buffer(8)));
            assertThat(Tracing.leakReport(root))
                    .contains("thread \"red\\u001b[31m\", owned by allocator \"a\\u000ab %s\"");
            AutoCloseables.close(open);
        }
    }

    @Test
    void threadsThatFreeEachOthersBuffersLeaveJustTheOneThatIsOpen() throws Exception {
        try (BufferAllocator root = traced("Arena", "leaks,profile", folder)
                        .set("trace.sample", "0")
                        .build();
                ArrowBuf kept = root.buffer(4096)) {
            Queue<ArrowBuf> shared = new ConcurrentLinkedQueue<>();
            IntStream.range(0, 8000).parallel().forEach(i -> {
                shared.add(root.buffer(64));
                shared.remove().close();
            });
            assertThat(Tracing.leakReport(root))
                    .contains("(" + kept.capacity() + " bytes) in 1 buffer")
                    .containsOnlyOnce("owned by");
        }
    }

    @Test
    void anUntracedAllocatorIsNotReportedAsClean() {
        try (BufferAllocator root = Quiver.builder().build();
                ArrowBuf buffer = root.buffer(8)) {
            assertThatIllegalStateException()
                    .isThrownBy(() ->
                            Tracing.leakReport(buffer.getReferenceManager().getAllocator()))
                    .withMessageContaining("quiver.trace=leaks");
        }
    }

    @ParameterizedTest
    @CsvSource({"trace,leak", "trace.sample,often", "trace.stacks,-1", "trace.min,1x", "trace.dir,pom.xml/traces"})
    void aBadValueIsRefusedByName(String key, String value) {
        assertThatExceptionOfType(SettingsException.class)
                .isThrownBy(() -> traced("Arena", "leaks", folder).set(key, value))
                .withMessageContaining(key + " is '" + value + "'");
    }
}
