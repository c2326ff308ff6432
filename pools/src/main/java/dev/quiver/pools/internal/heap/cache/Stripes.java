package dev.quiver.pools.internal.heap.cache;

import dev.quiver.pools.internal.heap.base.SizeClasses;
import dev.quiver.pools.internal.heap.base.SpinLock;
import dev.quiver.pools.internal.heap.slab.Chunk;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The storage of {@link StripedCache}. A stripe is a short stack of free chunks for each bin, behind a lock that costs
 * one atomic instruction. All stripes lie in two flat arrays and are named by their offset in the first: an object for
 * each would add two dependent loads to every operation, and the JVM could pack two of them into one cache line.
 */
final class Stripes {
    static final int BINS = Chunk.SPAN_BIN + 1;

    /** Four or more for each core, so that a free one is soon found. */
    static final int COUNT = Integer.highestOneBit(Math.min(
            128, Math.max(16, Runtime.getRuntime().availableProcessors() * 8 - 1)));

    /** A stripe's words: 128 bytes that keep neighbours off its cache lines, a count for each bin, and two more. */
    private static final int WORDS = 64;

    static final int LOCK = 16;
    private static final int HITS = LOCK + 1;
    private static final int COUNTS = HITS + 1;
    private static final int MOST_DEPTH = 32;

    /** Enough to spread the cost of a lock, and little to hold. */
    private static final int MOST_BIN_BYTES = 512 << 10;

    private static final int[] DEPTHS = depths();
    private static final VarHandle WORD = MethodHandles.arrayElementVarHandle(long[].class);

    final long[] words = new long[COUNT * WORDS];

    /** Made before the first chunk is pushed. */
    private Chunk[] slots = {};

    void makeSlots() {
        slots = new Chunk[COUNT * WORDS * MOST_DEPTH];
    }

    /** The name of the stripe with that number, counting round. */
    static int stripe(int number) {
        return (number % COUNT) * WORDS;
    }

    /** An odd step visits every stripe, and a large one skips those of the threads started along with this one. */
    static int after(int stripe) {
        return stripe(stripe / WORDS + COUNT / 2 - 1);
    }

    /** How many chunks move between a stripe and the tiers at once. */
    static int transferCount(int bin) {
        return (DEPTHS[bin] + 1) / 2;
    }

    boolean tryLock(int stripe) {
        return WORD.compareAndSet(words, stripe + LOCK, 0L, 1L);
    }

    void lock(int stripe) {
        for (int tries = 0; !tryLock(stripe); tries++) {
            SpinLock.pause(tries);
        }
    }

    void unlock(int stripe) {
        WORD.setRelease(words, stripe + LOCK, 0L);
    }

    /** The newest chunk of the bin; of the span bin, only if it has exactly that size. */
    @Nullable
    Chunk pop(int stripe, int bin, long spanBytes) {
        int count = count(stripe, bin);
        if (count == 0) {
            return null;
        }
        Chunk chunk = slots[firstSlot(stripe, bin) + count - 1];
        if (bin == Chunk.SPAN_BIN && chunk.bytes != spanBytes) {
            return null;
        }
        words[stripe + COUNTS + bin] = count - 1L;
        words[stripe + HITS]++;
        return chunk;
    }

    boolean isFull(int stripe, int bin) {
        return count(stripe, bin) == DEPTHS[bin];
    }

    void push(int stripe, Chunk chunk) {
        int slot = firstSlot(stripe, chunk.bin) + (int) words[stripe + COUNTS + chunk.bin]++;
        // A pop leaves its slot as it is, so a chunk that comes straight back costs no store and no GC barrier.
        if (slots[slot] != chunk) {
            slots[slot] = chunk;
        }
    }

    /** Fills an empty bin with the first chunks, in one copy and so with one GC barrier. */
    void fill(int stripe, Chunk[] chunks, int count) {
        int bin = chunks[0].bin;
        System.arraycopy(chunks, 0, slots, firstSlot(stripe, bin), count);
        words[stripe + COUNTS + bin] = count;
    }

    /** Of a bin that is not empty. */
    Chunk removeNewest(int stripe, int bin) {
        return slots[firstSlot(stripe, bin) + (int) --words[stripe + COUNTS + bin]];
    }

    /** Takes out the older half of a full bin. */
    Chunk[] evict(int stripe, int bin) {
        int first = firstSlot(stripe, bin);
        Chunk[] chunks = new Chunk[transferCount(bin)];
        int kept = count(stripe, bin) - chunks.length;
        System.arraycopy(slots, first, chunks, 0, chunks.length);
        System.arraycopy(slots, first + chunks.length, slots, first, kept);
        words[stripe + COUNTS + bin] = kept;
        return chunks;
    }

    /** Lets the collector have what the slots of an empty bin still name. */
    void forget(int stripe, int bin) {
        int first = firstSlot(stripe, bin);
        if (first < slots.length && slots[first] != null) {
            Arrays.fill(slots, first, first + DEPTHS[bin], null);
        }
    }

    int count(int stripe, int bin) {
        return (int) words[stripe + COUNTS + bin];
    }

    long hits(int stripe) {
        return words[stripe + HITS];
    }

    long cached(int stripe, boolean inBytes) {
        long sum = 0;
        for (int bin = 0; bin < BINS; bin++) {
            int count = count(stripe, bin);
            sum += inBytes && count > 0 ? count * slots[firstSlot(stripe, bin)].bytes : count;
        }
        return sum;
    }

    private static int firstSlot(int stripe, int bin) {
        return (stripe + bin) * MOST_DEPTH;
    }

    private static int[] depths() {
        int[] depths = new int[BINS];
        // One span is enough for a reader, which frees a batch and then takes one like it.
        Arrays.setAll(
                depths,
                bin -> bin == Chunk.SPAN_BIN ? 1 : Math.min(MOST_DEPTH, MOST_BIN_BYTES / SizeClasses.bytes(bin)));
        return depths;
    }
}
