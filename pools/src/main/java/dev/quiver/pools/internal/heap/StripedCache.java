package dev.quiver.pools.internal.heap;

import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Recently freed chunks, in stripes that threads rarely share. The stripes belong to the pool and not to any thread, so
 * a thread that dies strands nothing, a million virtual threads cost nothing, and any thread can empty them all.
 *
 * <p>A thread's id picks a lane, and the lane names a stripe. A thread that finds its stripe taken moves its lane on to
 * another, so busy threads spread out.
 *
 * <p>Evicted chunks reach the tiers before their stripe is unlocked. Otherwise a thread at the limit could find idle
 * memory in neither place, and be refused. The tiers never lock a stripe. Only one thread at a time, under this
 * object's monitor, waits for one.
 */
final class StripedCache {
    private static final int LANES = 1024;
    private static final int TRIES = 3;
    private static final int BUSY = -1;

    private final Stripes stripes = new Stripes();

    /** Read and written without a lock: any value is a valid stripe. */
    private final int[] lanes = new int[LANES];

    private final Consumer<Chunk[]> tiers;
    private volatile boolean closed;

    /** @param tiers takes back one or more chunks, all of one bin */
    StripedCache(Consumer<Chunk[]> tiers) {
        this.tiers = tiers;
        Arrays.setAll(lanes, Stripes::stripe);
    }

    @Nullable
    Chunk take(int bin, long spanBytes) {
        int stripe = tryLockOwn();
        if (stripe == BUSY) {
            return null;
        }
        try {
            return stripes.pop(stripe, bin, spanBytes);
        } finally {
            stripes.unlock(stripe);
        }
    }

    void put(Chunk chunk) {
        int stripe = tryLockOwn();
        if (stripe == BUSY) {
            tiers.accept(new Chunk[] {chunk});
            return;
        }
        try {
            // Read under the stripe's lock: close() sets it before it empties this stripe, so no chunk is left behind.
            if (closed) {
                tiers.accept(new Chunk[] {chunk});
                return;
            }
            if (stripes.isFull(stripe, chunk.bin)) {
                tiers.accept(stripes.evict(stripe, chunk.bin, Stripes.transferCount(chunk.bin)));
            }
            stripes.push(stripe, chunk);
        } finally {
            stripes.unlock(stripe);
        }
    }

    /** After a miss: caches all but the last of these chunks of one bin, and returns that one. */
    Chunk refill(Chunk[] chunks) {
        int spare = chunks.length - 1;
        if (spare > 0 && !tryFill(chunks, spare)) {
            tiers.accept(Arrays.copyOf(chunks, spare));
        }
        return chunks[spare];
    }

    /** Lets this thread's last span join its neighbours. */
    void drainOwnSpan() {
        int stripe = tryLockOwn();
        if (stripe != BUSY) {
            drainAndUnlock(stripe, Chunk.SPAN_BIN);
        }
    }

    void drainSpans() {
        drainEach(Chunk.SPAN_BIN);
    }

    void drainAll() {
        drainEach(0);
    }

    /** From now on, chunks that are put go straight to the tiers. */
    void close() {
        closed = true;
    }

    boolean isClosed() {
        return closed;
    }

    long hits() {
        return sum(stripes::hits);
    }

    long cachedBytes() {
        return sum(stripes::cachedBytes);
    }

    private boolean tryFill(Chunk[] chunks, int count) {
        int stripe = tryLockOwn();
        if (stripe == BUSY) {
            return false;
        }
        try {
            boolean wanted = !closed && stripes.count(stripe, chunks[0].bin) == 0;
            if (wanted) {
                stripes.fill(stripe, chunks, count);
            }
            return wanted;
        } finally {
            stripes.unlock(stripe);
        }
    }

    private synchronized long sum(IntToLongFunction figure) {
        long sum = 0;
        for (int number = 0; number < Stripes.COUNT; number++) {
            int stripe = Stripes.stripe(number);
            stripes.lock(stripe);
            try {
                sum += figure.applyAsLong(stripe);
            } finally {
                stripes.unlock(stripe);
            }
        }
        return sum;
    }

    private synchronized void drainEach(int firstBin) {
        for (int number = 0; number < Stripes.COUNT; number++) {
            int stripe = Stripes.stripe(number);
            stripes.lock(stripe);
            drainAndUnlock(stripe, firstBin);
        }
    }

    private void drainAndUnlock(int stripe, int firstBin) {
        try {
            for (int bin = firstBin; bin < Stripes.BINS; bin++) {
                if (stripes.count(stripe, bin) > 0) {
                    tiers.accept(stripes.evict(stripe, bin, Integer.MAX_VALUE));
                }
                stripes.forget(stripe, bin);
            }
        } finally {
            stripes.unlock(stripe);
        }
    }

    private int tryLockOwn() {
        int lane = lane();
        int stripe = lanes[lane];
        return stripes.tryLock(stripe) ? stripe : tryLockAnother(lane);
    }

    private int tryLockAnother(int lane) {
        for (int i = 0; i < TRIES; i++) {
            int stripe = Stripes.after(lanes[lane]);
            lanes[lane] = stripe;
            if (stripes.tryLock(stripe)) {
                return stripe;
            }
        }
        return BUSY;
    }

    private static int lane() {
        return (int) Thread.currentThread().getId() & (LANES - 1);
    }
}
