package dev.quiver.pools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.Quiver;
import dev.quiver.QuiverAllocator;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.apache.arrow.memory.ArrowBuf;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledForJreRange(minVersion = 21)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class VirtualThreadsTest {
    private static final int THREADS = 20_000;

    @ParameterizedTest
    @ValueSource(strings = {"Arena", "Direct"})
    void strandNothing(String name) throws Exception {
        ExecutorService threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        try (QuiverAllocator allocator = Quiver.builder().allocator(name).build()) {
            long sum = 0;
            for (Future<Long> read : threads.invokeAll(LongStream.range(0, THREADS)
                    .<Callable<Long>>mapToObj(stamp -> () -> readAfterParking(allocator, stamp))
                    .toList())) {
                sum += read.get();
            }
            assertThat(sum).isEqualTo(THREADS * (THREADS - 1L) / 2);
            // All buffers live at once would be 45 MiB. A slab for each thread that found none free would be far more.
            assertThat(allocator.statistics().peakBytes()).isLessThan(128L << 20);
            allocator.trim();
            assertThat(allocator.statistics().heldBytes()).isZero();
        } finally {
            threads.shutdown();
        }
    }

    private static long readAfterParking(QuiverAllocator allocator, long stamp) throws InterruptedException {
        try (ArrowBuf buffer = allocator.buffer(stamp % 100 == 0 ? 128 << 10 : 1024)) {
            buffer.setLong(0, stamp);
            Thread.sleep(1);
            return buffer.getLong(0);
        }
    }
}
