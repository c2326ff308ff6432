package dev.quiver.bench.study.stall;

import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** Virtual threads that each allocate 8 B to 256 KiB, sleep for a millisecond and free, over and over. */
final class VirtualThreadLoad {
    private static final int THREADS = 2_000;
    private static final int LARGEST_BYTES = 256 << 10;

    private VirtualThreadLoad() {}

    static long longestAllocationNanos(BufferAllocator allocator, long forNanos)
            throws ReflectiveOperationException, InterruptedException, ExecutionException {
        // By name, since this is compiled for JDK 17.
        ExecutorService threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        long endNanos = System.nanoTime() + forNanos;
        Callable<Long> loop = () -> loop(allocator, endNanos);
        try {
            long longestNanos = 0;
            for (Future<Long> thread : threads.invokeAll(Collections.nCopies(THREADS, loop))) {
                longestNanos = Math.max(longestNanos, thread.get());
            }
            return longestNanos;
        } finally {
            threads.shutdown();
        }
    }

    private static long loop(BufferAllocator allocator, long endNanos) throws InterruptedException {
        long longestNanos = 0;
        while (System.nanoTime() - endNanos < 0) {
            int bytes = ThreadLocalRandom.current().nextInt(Long.BYTES, LARGEST_BYTES + 1);
            long start = System.nanoTime();
            try (ArrowBuf buffer = allocator.buffer(bytes)) {
                buffer.setByte(0, 1);
                longestNanos = Math.max(longestNanos, System.nanoTime() - start);
                Thread.sleep(1);
            }
        }
        return longestNanos;
    }
}
