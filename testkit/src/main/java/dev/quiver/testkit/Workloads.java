package dev.quiver.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.apache.arrow.memory.BufferAllocator;

/** Seeded traffic that checks every buffer before it frees it. */
final class Workloads {
    private Workloads() {}

    /** From 1 byte to 2^{@code mostBits}, with every order of magnitude as likely as the next. */
    static long size(Random random, int mostBits) {
        return 1L + random.nextInt(1 << random.nextInt(mostBits + 1));
    }

    static void mixedLifetimes(BufferAllocator allocator, int steps) {
        Random random = new Random(1);
        List<StampedBuffer> live = new ArrayList<>();
        long liveBytes = 0;
        for (int step = 0; step < steps; step++) {
            if (random.nextInt(200) >= live.size()) {
                StampedBuffer added = StampedBuffer.allocate(allocator, size(random, 21), step);
                live.add(added);
                liveBytes += added.buffer().capacity();
            } else {
                StampedBuffer removed = live.remove(random.nextInt(live.size()));
                liveBytes -= removed.buffer().capacity();
                removed.checkAndClose();
            }
            assertEquals(liveBytes, allocator.getAllocatedMemory(), "Arrow's count at step " + step);
        }
        live.forEach(StampedBuffer::checkAndClose);
    }

    /** Threads swap buffers through shared slots, so most are freed elsewhere, some after their thread has died. */
    static void acrossThreads(BufferAllocator allocator, int threads, int steps)
            throws InterruptedException, ExecutionException {
        AtomicReferenceArray<StampedBuffer> slots = new AtomicReferenceArray<>(64);
        List<FutureTask<Boolean>> tasks = new ArrayList<>();
        for (int t = 0; t < threads; t++) {
            Random random = new Random(t);
            FutureTask<Boolean> task = new FutureTask<>(() -> swap(allocator, slots, random, steps), true);
            tasks.add(task);
            new Thread(task, "conformance-" + t).start();
        }
        for (FutureTask<Boolean> task : tasks) {
            task.get();
        }
        for (int slot = 0; slot < slots.length(); slot++) {
            checkAndClose(slots, slot);
        }
    }

    private static void swap(
            BufferAllocator allocator, AtomicReferenceArray<StampedBuffer> slots, Random random, int steps) {
        for (int step = 0; step < steps; step++) {
            StampedBuffer mine = StampedBuffer.allocate(allocator, size(random, 18), random.nextLong());
            StampedBuffer theirs = slots.getAndSet(random.nextInt(slots.length()), mine);
            if (theirs != null) {
                theirs.checkAndClose();
            }
        }
    }

    private static void checkAndClose(AtomicReferenceArray<StampedBuffer> slots, int slot) {
        StampedBuffer left = slots.get(slot);
        if (left != null) {
            left.checkAndClose();
        }
    }
}
