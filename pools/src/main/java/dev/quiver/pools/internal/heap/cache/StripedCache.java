package dev.quiver.pools.internal.heap.cache;

import dev.quiver.pools.internal.heap.base.Invariants;
import dev.quiver.pools.internal.heap.base.StackProbe;
import dev.quiver.pools.internal.heap.slab.Chunk;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Recently freed chunks, in stripes that threads rarely share. The stripes belong to the pool and not to any thread, so
 * a thread that dies strands nothing, a million virtual threads cost nothing, and any thread can empty them all.
 *
 * <p>A thread's id picks a lane, and the lane names a stripe. A thread that finds its stripe taken moves its lane on to
 * another, so busy threads spread out.
 *
 * <p>Evicted chunks reach the tiers before their stripe is unlocked. Otherwise a thread at the limit could find idle
 * memory in neither place, and be refused. The tiers never lock a stripe.
 *
 * <p>A hit is too quick to pay for {@link StackProbe}. So {@link #take} and {@link #put} make no call once they have
 * changed a stripe, but for the one that unlocks it, and they can do without that.
 */
public final class StripedCache {
    private static final int LANES = 1024;
    private static final int TRIES = 3;
    private static final int BUSY = -1;

    /** Where chunks go from here. Neither method makes an object or a system call. */
    public interface Tiers {
        void giveBack(Chunk chunk);

        /** All of one size class. */
        void giveBack(Chunk[] batch);
    }

    private final Stripes stripes = new Stripes();

    /** Read and written without a lock: any value is a valid stripe. */
    private final int[] lanes = new int[LANES];

    private final Tiers tiers;
    private volatile boolean closed;

    /** Between {@link #open} and {@link #close}. */
    private volatile boolean open;

    /** Always 0. Writing and then reading it orders a plain store after all that came before. */
    private volatile long unlocked;

    public StripedCache(Tiers tiers) {
        this.tiers = tiers;
        Arrays.setAll(lanes, Stripes::stripe);
    }

    @Nullable
    public Chunk take(int bin, long spanBytes) {
        int stripe = tryLockOwn();
        if (stripe == BUSY) {
            return null;
        }
        try {
            return stripes.pop(stripe, bin, spanBytes);
        } finally {
            try {
                stripes.unlock(stripe);
            } catch (VirtualMachineError e) {
                unlocked = 0;
                stripes.words[stripe + Stripes.LOCK] = unlocked;
            }
        }
    }

    /** Whether it has taken the chunk. If it throws, it has not. */
    public boolean put(Chunk chunk) {
        int stripe = tryLockOwn();
        if (stripe == BUSY) {
            return false;
        }
        try {
            // Read under the stripe's lock: close() clears it before this stripe is emptied, so no chunk is left
            // behind.
            if (!open) {
                return false;
            }
            if (stripes.isFull(stripe, chunk.bin)) {
                evict(stripe, chunk.bin);
            }
            stripes.push(stripe, chunk);
            return true;
        } finally {
            try {
                stripes.unlock(stripe);
            } catch (VirtualMachineError e) {
                unlocked = 0;
                stripes.words[stripe + Stripes.LOCK] = unlocked;
            }
        }
    }

    /** After a miss: caches all but the last of these chunks of one bin, and returns that one. */
    public Chunk refill(Chunk[] chunks) {
        int spare = chunks.length - 1;
        if (spare > 0 && !tryFill(chunks, spare)) {
            for (int i = 0; i < spare; i++) {
                tiers.giveBack(chunks[i]);
            }
        }
        return chunks[spare];
    }

    /** Lets this thread's last span join its neighbours. */
    public void drainOwnSpan() {
        int stripe = tryLockOwn();
        if (stripe != BUSY) {
            drainAndUnlock(stripe, Chunk.SPAN_BIN);
        }
    }

    /** Passes over stripes that are in use: growing is better than waiting. */
    public void drainSpans() {
        for (int number = 0; number < Stripes.COUNT; number++) {
            if (stripes.tryLock(Stripes.stripe(number))) {
                drainAndUnlock(Stripes.stripe(number), Chunk.SPAN_BIN);
            }
        }
    }

    public void drainAll() {
        for (int number = 0; number < Stripes.COUNT; number++) {
            stripes.lock(Stripes.stripe(number));
            drainAndUnlock(Stripes.stripe(number), 0);
        }
    }

    /** Until then no chunk is taken, and the stripes need next to no heap. */
    public synchronized void open() {
        if (!open && !closed) {
            stripes.makeSlots();
            open = true;
        }
    }

    /** From now on, no chunk is taken. */
    public synchronized void close() {
        closed = true;
        open = false;
    }

    /** How many chunks of that size class to fetch after a miss. */
    public int refillCount(int sizeClass) {
        return open ? Stripes.transferCount(sizeClass) : 1;
    }

    public boolean isClosed() {
        return closed;
    }

    public boolean isOpen() {
        return open;
    }

    public long hits() {
        long hits = 0;
        for (int number = 0; number < Stripes.COUNT; number++) {
            int stripe = Stripes.stripe(number);
            stripes.lock(stripe);
            hits += stripes.hits(stripe);
            stripes.unlock(stripe);
        }
        return hits;
    }

    public long cached(boolean inBytes) {
        long sum = 0;
        for (int number = 0; number < Stripes.COUNT; number++) {
            int stripe = Stripes.stripe(number);
            stripes.lock(stripe);
            sum += stripes.cached(stripe, inBytes);
            stripes.unlock(stripe);
        }
        return sum;
    }

    public void checkInvariants() {
        for (int number = 0; number < Stripes.COUNT; number++) {
            Invariants.check(stripes.words[Stripes.stripe(number) + Stripes.LOCK] == 0, "no lock is left held");
        }
    }

    private void evict(int stripe, int bin) {
        StackProbe.ensure();
        if (bin == Chunk.SPAN_BIN) {
            drain(stripe, bin);
        } else {
            tiers.giveBack(stripes.evict(stripe, bin));
        }
    }

    private boolean tryFill(Chunk[] chunks, int count) {
        int stripe = tryLockOwn();
        if (stripe == BUSY) {
            return false;
        }
        boolean wanted = open && stripes.count(stripe, chunks[0].bin) == 0;
        if (wanted) {
            stripes.fill(stripe, chunks, count);
        }
        stripes.unlock(stripe);
        return wanted;
    }

    private void drainAndUnlock(int stripe, int firstBin) {
        try {
            for (int bin = firstBin; bin < Stripes.BINS; bin++) {
                drain(stripe, bin);
                stripes.forget(stripe, bin);
            }
        } finally {
            stripes.unlock(stripe);
        }
    }

    private void drain(int stripe, int bin) {
        while (stripes.count(stripe, bin) > 0) {
            tiers.giveBack(stripes.removeNewest(stripe, bin));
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
