package dev.quiver.tracing.internal;

import dev.quiver.agent.patch.Watch;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Remembers the size that a thread asked for, from Arrow's rounding until the allocation. It is the last watcher told. */
final class AskedSizes implements Watcher {
    /** The last size that was changed by rounding, and what it became. Vectors round before they allocate, which rounds again. */
    private static final ThreadLocal<long[]> ROUNDED = ThreadLocal.withInitial(() -> new long[2]);

    private final long leastBytes;

    /** Smaller buffers cost nothing, and count as asked for in full. */
    AskedSizes(long leastBytes) {
        this.leastBytes = leastBytes;
    }

    void rounded(long askedBytes, long bytes) {
        if (bytes >= leastBytes && askedBytes > 0 && askedBytes < bytes) {
            long[] last = ROUNDED.get();
            last[0] = askedBytes;
            last[1] = bytes;
        }
    }

    /** Of the buffer that this thread is allocating. */
    static long of(long bytes) {
        long[] last = ROUNDED.get();
        return last[1] == bytes ? last[0] : bytes;
    }

    @Override
    public @Nullable Watch begin(@Nullable BufferAllocator allocator, long bytes) {
        if (bytes >= leastBytes) {
            ROUNDED.get()[1] = 0;
        }
        return null;
    }
}
