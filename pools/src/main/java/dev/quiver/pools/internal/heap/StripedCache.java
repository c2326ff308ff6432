package dev.quiver.pools.internal.heap;

import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Recently freed chunks, in stripes that threads rarely share. The stripes belong to the pool and not to any thread, so
 * a thread that dies strands nothing, a million virtual threads cost nothing, and any thread can empty them all.
 *
 * <p>A thread's id picks a lane, and the lane names a stripe. A thread that finds its stripe taken moves its lane on to
 * another, so busy threads spread out and none ever waits.
 *
 * <p>Evicted chunks reach the tiers before their stripe is unlocked. Otherwise a thread at the limit could find idle
 * memory in neither place, and be refused. The tiers never lock a stripe.
 */
final class StripedCache {
    private static final int LANES = 1024;

    /** With four stripes for each core a free one is soon found; a lane's byte can name 128. */
    private static final int STRIPES = Integer.highestOneBit(Math.min(
            128, Math.max(16, Runtime.getRuntime().availableProcessors() * 8 - 1)));

    /** Odd, so that a lane visits every stripe, and large, so that it skips the threads started along with its own. */
    private static final int LANE_STEP = STRIPES / 2 - 1;

    private static final int TRIES = 3;

    private final Stripe[] stripes = new Stripe[STRIPES];

    /** Read and written without a lock: any value is a valid stripe. */
    private final byte[] lanes = new byte[LANES];

    private final Consumer<Chunk[]> tiers;
    private volatile boolean closed;

    /** @param tiers takes back one or more chunks, all of one bin */
    StripedCache(Consumer<Chunk[]> tiers) {
        this.tiers = tiers;
        Arrays.setAll(stripes, i -> new Stripe());
        for (int lane = 0; lane < LANES; lane++) {
            lanes[lane] = (byte) (lane % STRIPES);
        }
    }

    @Nullable
    Chunk take(int bin, long spanBytes) {
        Stripe stripe = tryLockOwn();
        if (stripe == null) {
            return null;
        }
        try {
            return stripe.pop(bin, spanBytes);
        } finally {
            stripe.unlock();
        }
    }

    void put(Chunk chunk) {
        Stripe stripe = tryLockOwn();
        if (stripe == null) {
            tiers.accept(new Chunk[] {chunk});
            return;
        }
        try {
            push(stripe, chunk);
        } finally {
            stripe.unlock();
        }
    }

    /** Caches the first {@code count} chunks, which are of one bin. */
    void putAll(Chunk[] chunks, int count) {
        if (count == 0) {
            return;
        }
        Stripe stripe = tryLockOwn();
        if (stripe == null) {
            tiers.accept(Arrays.copyOf(chunks, count));
            return;
        }
        try {
            for (int i = 0; i < count; i++) {
                push(stripe, chunks[i]);
            }
        } finally {
            stripe.unlock();
        }
    }

    /** Lets this thread's last span join its neighbours. */
    void drainOwnSpan() {
        drain(stripes[lanes[lane()]], Chunk.SPAN_BIN);
    }

    void drainSpans() {
        for (Stripe stripe : stripes) {
            drain(stripe, Chunk.SPAN_BIN);
        }
    }

    void drainAll() {
        for (Stripe stripe : stripes) {
            drain(stripe, 0);
        }
    }

    void close() {
        closed = true;
        drainAll();
    }

    boolean isClosed() {
        return closed;
    }

    long sum(ToLongFunction<Stripe> figure) {
        long sum = 0;
        for (Stripe stripe : stripes) {
            stripe.lock();
            try {
                sum += figure.applyAsLong(stripe);
            } finally {
                stripe.unlock();
            }
        }
        return sum;
    }

    private void push(Stripe stripe, Chunk chunk) {
        // Read under the stripe's lock: close() sets it before it empties this stripe, so no chunk is left behind.
        if (closed) {
            tiers.accept(new Chunk[] {chunk});
            return;
        }
        if (stripe.isFull(chunk.bin)) {
            tiers.accept(stripe.evict(chunk.bin, Stripe.transferCount(chunk.bin)));
        }
        stripe.push(chunk);
    }

    private void drain(Stripe stripe, int firstBin) {
        stripe.lock();
        try {
            for (int bin = firstBin; bin < Stripe.BINS; bin++) {
                if (stripe.count(bin) > 0) {
                    tiers.accept(stripe.evict(bin, Integer.MAX_VALUE));
                }
            }
        } finally {
            stripe.unlock();
        }
    }

    private @Nullable Stripe tryLockOwn() {
        int lane = lane();
        Stripe stripe = stripes[lanes[lane]];
        return stripe.tryLock() ? stripe : tryLockAnother(lane);
    }

    private @Nullable Stripe tryLockAnother(int lane) {
        for (int i = 0; i < TRIES; i++) {
            int index = (lanes[lane] + LANE_STEP) % STRIPES;
            lanes[lane] = (byte) index;
            if (stripes[index].tryLock()) {
                return stripes[index];
            }
        }
        return null;
    }

    private static int lane() {
        return (int) Thread.currentThread().getId() & (LANES - 1);
    }
}
