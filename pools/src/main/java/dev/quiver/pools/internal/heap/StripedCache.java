package dev.quiver.pools.internal.heap;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Recently freed chunks, in stripes that threads rarely share. The stripes belong to the pool and not to any thread, so
 * a thread that dies strands nothing, a million virtual threads cost nothing, and any thread can empty them all.
 *
 * <p>A thread's id picks a lane, and the lane names a stripe. A thread that finds its stripe taken moves its lane on to
 * another, so busy threads spread out and none ever waits. No stripe is locked while the tiers are called.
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
        if (stripe != null) {
            try {
                // Read under the lock: close() sets it before it empties this stripe, so no chunk is left behind.
                if (!stripe.isFull(chunk.bin) && !closed) {
                    stripe.push(chunk);
                    return;
                }
            } finally {
                stripe.unlock();
            }
        }
        putAll(new Chunk[] {chunk}, 1);
    }

    /** Caches the first chunks, of one bin and no more than its transfer count, and evicts older ones to make room. */
    void putAll(Chunk[] chunks, int count) {
        Stripe stripe = tryLockOwn();
        if (stripe == null) {
            giveBack(Arrays.copyOf(chunks, count));
            return;
        }
        Chunk[] evicted = null;
        try {
            if (closed) {
                evicted = Arrays.copyOf(chunks, count);
            } else {
                for (int i = 0; i < count; i++) {
                    int bin = chunks[i].bin;
                    if (stripe.isFull(bin)) {
                        evicted = stripe.evict(bin, Stripe.transferCount(bin));
                    }
                    stripe.push(chunks[i]);
                }
            }
        } finally {
            stripe.unlock();
        }
        if (evicted != null) {
            giveBack(evicted);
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

    private void drain(Stripe stripe, int firstBin) {
        List<Chunk[]> evicted = new ArrayList<>(0);
        stripe.lock();
        try {
            for (int bin = firstBin; bin < Stripe.BINS; bin++) {
                if (stripe.count(bin) > 0) {
                    evicted.add(stripe.evict(bin, Integer.MAX_VALUE));
                }
            }
        } finally {
            stripe.unlock();
        }
        evicted.forEach(tiers);
    }

    private void giveBack(Chunk[] chunks) {
        if (chunks.length > 0) {
            tiers.accept(chunks);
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
