package dev.quiver.pools.internal.heap;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A short stack of free chunks for each bin, behind a lock that costs one atomic instruction. */
final class Stripe {
    static final int BINS = Chunk.SPAN_BIN + 1;

    private static final int MOST_DEPTH = 32;
    private static final int[] DEPTHS = depths();

    /** 128 bytes on each side keep other stripes off this one's cache lines, and off those prefetched with them. */
    private static final int PADDING = 16;

    private static final int LOCK = PADDING;
    private static final int HITS = LOCK + 1;
    private static final int COUNTS = HITS + 1;
    private static final VarHandle WORD = MethodHandles.arrayElementVarHandle(long[].class);

    /** All that changes on the hot path, in one array because the JVM may reorder and pack fields. */
    private final long[] words = new long[COUNTS + BINS + PADDING];

    private final Chunk[] slots = new Chunk[BINS * MOST_DEPTH];

    /** How many chunks move between a stripe and the tiers at once. */
    static int transferCount(int bin) {
        return (DEPTHS[bin] + 1) / 2;
    }

    boolean tryLock() {
        return WORD.compareAndSet(words, LOCK, 0L, 1L);
    }

    /** Holders are brief, so this waits long only when one has lost its core. */
    @SuppressWarnings("ThreadPriorityCheck")
    void lock() {
        while (!tryLock()) {
            Thread.yield();
        }
    }

    void unlock() {
        WORD.setRelease(words, LOCK, 0L);
    }

    /** The newest chunk of the bin; of the span bin, only if it has exactly that size. */
    @Nullable
    Chunk pop(int bin, long spanBytes) {
        int count = count(bin);
        if (count == 0) {
            return null;
        }
        Chunk chunk = slots[bin * MOST_DEPTH + count - 1];
        if (bin == Chunk.SPAN_BIN && chunk.bytes != spanBytes) {
            return null;
        }
        words[COUNTS + bin] = count - 1L;
        words[HITS]++;
        return chunk;
    }

    boolean isFull(int bin) {
        return count(bin) == DEPTHS[bin];
    }

    void push(Chunk chunk) {
        int slot = chunk.bin * MOST_DEPTH + (int) words[COUNTS + chunk.bin]++;
        // A pop leaves its slot as it is, so a chunk that comes straight back costs no store and no GC barrier.
        if (slots[slot] != chunk) {
            slots[slot] = chunk;
        }
    }

    /** Takes out the oldest chunks of the bin, at most {@code most}. */
    Chunk[] evict(int bin, int most) {
        int first = bin * MOST_DEPTH;
        int evicted = Math.min(most, count(bin));
        int kept = count(bin) - evicted;
        Chunk[] chunks = Arrays.copyOfRange(slots, first, first + evicted);
        System.arraycopy(slots, first + evicted, slots, first, kept);
        Arrays.fill(slots, first + kept, first + DEPTHS[bin], null);
        words[COUNTS + bin] = kept;
        return chunks;
    }

    int count(int bin) {
        return (int) words[COUNTS + bin];
    }

    long hits() {
        return words[HITS];
    }

    long cachedBytes() {
        long bytes = 0;
        for (int bin = 0; bin < BINS; bin++) {
            bytes += count(bin) == 0 ? 0 : count(bin) * slots[bin * MOST_DEPTH].bytes;
        }
        return bytes;
    }

    private static int[] depths() {
        int[] depths = new int[BINS];
        // One span is enough for a reader, which frees a batch and then takes one like it.
        Arrays.setAll(depths, bin -> bin == Chunk.SPAN_BIN ? 1 : SizeClasses.batch(bin, MOST_DEPTH));
        return depths;
    }
}
