package dev.quiver.pools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.quiver.Quiver;
import dev.quiver.QuiverAllocator;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.SystemMemory;
import dev.quiver.internal.os.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.BigIntVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the real kernel says of the pools. */
@EnabledOnOs(OS.LINUX)
class KernelTest {
    private static final long BYTES = 128 << 20;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Arena:pretouch=true",
                "Arena:pretouch=true:pages=small",
                "Arena:pretouch=true:pages=hugetlb",
                "Direct"
            })
    void writingToABufferFaultsNoPage(String spec) {
        try (QuiverAllocator allocator = Quiver.builder().allocator(spec).build();
                ArrowBuf buffer = allocator.buffer(BYTES)) {
            assertThat(faultsWriting(buffer)).isLessThan(100);
        }
    }

    @Test
    void withoutPretouchTheWriterPaysForThePages() {
        try (QuiverAllocator allocator = Quiver.builder()
                        .allocator("Arena:pages=small:pretouch=false")
                        .build();
                ArrowBuf buffer = allocator.buffer(BYTES)) {
            // The largest base page is 64 KiB.
            assertThat(faultsWriting(buffer)).isGreaterThanOrEqualTo(BYTES >> 16);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Arena", "Direct"})
    void trimLowersTheResidentSize(String spec) {
        try (QuiverAllocator allocator = Quiver.builder().allocator(spec).build()) {
            ArrowBuf[] buffers = new ArrowBuf[(int) (BYTES >> 16)];
            for (int i = 0; i < buffers.length; i++) {
                buffers[i] = allocator.buffer(1 << 16);
            }
            for (ArrowBuf buffer : buffers) {
                buffer.close();
            }
            long before = ProcFiles.residentBytes();
            allocator.trim();
            assertThat(before - ProcFiles.residentBytes()).isGreaterThan(BYTES * 3 / 4);
        }
    }

    @Test
    void hugePageBytesAreThisPoolsAlone() throws IOException {
        assumeHugePages();
        try (QuiverAllocator huge =
                        Quiver.builder().allocator("Arena:reserve=64m").build();
                QuiverAllocator small = Quiver.builder()
                        .allocator("Arena:reserve=64m:pages=small")
                        .build()) {
            assertThat(small.statistics().hugePageBytes()).isZero();
            // A kernel whose memory is fragmented may not have them all to give.
            assertThat(huge.statistics().hugePageBytes()).isBetween(32L << 20, 64L << 20);
        }
    }

    @Test
    void aLargeBufferComesInByTheHugePageAsItIsWritten() throws IOException {
        assumeHugePages();
        try (QuiverAllocator allocator = Quiver.builder().allocator("Arena").build();
                ArrowBuf buffer = allocator.buffer(BYTES)) {
            assertThat(residentBytes(buffer)).isEqualTo(2L << 20);
            assertThat(faultsWriting(buffer)).isBetween((BYTES >> 21) - 1, BYTES >> 14);
        }
    }

    @Test
    void doublingMovesPagesAndKeepsEveryByte() {
        try (QuiverAllocator allocator = Quiver.builder().allocator("Arena").build()) {
            int rows = 5_000_000;
            for (int round = 0; round < 4; round++) {
                try (BigIntVector vector = new BigIntVector("grown", allocator)) {
                    for (int row = 0; row < rows; row++) {
                        vector.setSafe(row, row + round);
                    }
                    int wrong = 0;
                    for (int row = 0; row < rows; row++) {
                        wrong += vector.get(row) == row + round ? 0 : 1;
                    }
                    assertThat(wrong).isZero();
                }
            }
            // Buffers of 32 and 64 MiB are live at once, and those before them add up to 32 more.
            assertThat(allocator.statistics().peakBytes()).isLessThanOrEqualTo(108L << 20);
        }
    }

    @Test
    void directsHugePageBytesAreWhatTheKernelShows() throws Exception {
        assumeHugePages();
        String output = new Jvm(List.of())
                .with(Map.of("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1"))
                .run(Mishaps.DirectInHugePages.class);
        assumeFalse(output.contains("kernel 0 "), "needs glibc 2.35 or later");
        assertThat(output).contains("agree true");
    }

    /** Asks the kernel itself, so that a fault in Quiver's own reading of it cannot skip the test. */
    private static void assumeHugePages() throws IOException {
        Path folder = Path.of("/sys/kernel/mm/transparent_hugepage");
        assumeTrue(Files.exists(folder.resolve("hpage_pmd_size"))
                && Files.readString(folder.resolve("hpage_pmd_size")).strip().equals("2097152")
                && !Files.readString(folder.resolve("enabled")).contains("[never]")
                && !Files.readString(Path.of("/proc/self/status")).contains("THP_enabled:\t0"));
    }

    private static long residentBytes(ArrowBuf buffer) {
        return SystemMemory.ofThisMachine().residentBytes(buffer.memoryAddress(), buffer.capacity());
    }

    @ParameterizedTest
    @ValueSource(strings = {"Arena", "Direct"})
    void farMoreThanTheMachineHasIsAnExceptionNotACrash(String spec) {
        try (QuiverAllocator allocator = Quiver.builder().allocator(spec).build()) {
            assertThatThrownBy(() -> allocator.buffer(1L << 45)).isInstanceOf(OutOfMemoryException.class);
            assertThat(allocator.getAllocatedMemory()).isZero();
            assertThat(allocator.statistics().heldBytes()).isZero();
        }
    }

    private static long faultsWriting(ArrowBuf buffer) {
        Usage before = Usage.ofThread();
        for (long at = 0; at < BYTES; at += 4096) {
            buffer.setByte(at, 1);
        }
        return Usage.ofThread().since(before).faults();
    }
}
