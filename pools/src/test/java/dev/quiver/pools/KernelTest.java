package dev.quiver.pools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.quiver.Quiver;
import dev.quiver.QuiverAllocator;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.SystemMemory;
import dev.quiver.internal.os.Usage;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.OutOfMemoryException;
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
    @ValueSource(strings = {"Arena", "Arena:pages=small", "Arena:pages=hugetlb", "Direct"})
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
    void hugePageBytesAreThisPoolsAlone() {
        assumeTrue(SystemMemory.ofThisMachine().whyNoHugePages() == null);
        try (QuiverAllocator huge =
                        Quiver.builder().allocator("Arena:reserve=64m").build();
                QuiverAllocator small = Quiver.builder()
                        .allocator("Arena:reserve=64m:pages=small")
                        .build()) {
            assertThat(small.statistics().hugePageBytes()).isZero();
            // A kernel whose memory is fragmented may have no huge page to give.
            long ofProcess = ProcFiles.hugePageBytes(start -> true);
            assumeTrue(ofProcess > 0 && ProcFiles.transparentHugePageMode().equals("madvise"));
            assertThat(huge.statistics().hugePageBytes()).isBetween(2L << 20, ofProcess);
        }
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
