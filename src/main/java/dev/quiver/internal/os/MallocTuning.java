package dev.quiver.internal.os;

/**
 * Leaves {@code malloc} tuned as it would be under Arrow's own managers.
 *
 * <p>glibc learns from the largest block that it has freed, up to 32 MiB, how much freed memory to keep for reuse. A pool
 * takes Arrow's blocks away from it, so it would keep less for everyone else: gRPC's buffers then cost five times the
 * page faults. So it is shown one block of each size, which nobody touches.
 */
public final class MallocTuning {
    /** From this size, stock Arrow's buffers soon make Netty free a whole chunk. */
    private static final long LEAST_BYTES = 128 << 10;

    private static final long NETTY_CHUNK_BYTES = 4 << 20;

    /** A page under glibc's bound, which counts its header too. */
    private static final long MOST_BYTES = (32 << 20) - (64 << 10);

    /** A race only repeats a step. */
    private static long shownBytes = LEAST_BYTES;

    private MallocTuning() {}

    /** Arrow has asked a pool for a buffer of that size. */
    public static void see(long bytes) {
        if (bytes > shownBytes && bytes <= MOST_BYTES) {
            show(Math.min(MOST_BYTES, Math.max(NETTY_CHUNK_BYTES, Long.highestOneBit(bytes - 1) << 1)));
        }
    }

    private static void show(long bytes) {
        shownBytes = bytes;
        try {
            RawMemory.free(RawMemory.allocate(bytes));
        } catch (OutOfMemoryError e) {
            // The pool may still have room.
        }
    }
}
