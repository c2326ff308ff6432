package dev.quiver.pools.internal.heap.base;

/**
 * Makes a {@code StackOverflowError} come before the books change and not while they do. Any call can overflow, even
 * the one that unlocks, so each way into the tiers first goes deeper than their arithmetic ever will.
 */
public final class StackProbe {
    /** The books are at most 16 calls deep and never recurse. Compiled, this many frames take 4 KiB. */
    private static final int FRAMES = 32;

    private static final long[] BALLAST = new long[14];

    private StackProbe() {}

    public static void ensure() {
        descend(FRAMES, BALLAST);
    }

    /** The values outlive the call, so no compiler can leave them out of the frame. */
    private static long descend(int frames, long[] from) {
        long a = from[13], b = from[12], c = from[11], d = from[10], e = from[9], f = from[8], g = from[7];
        long h = from[6], i = from[5], j = from[4], k = from[3], l = from[2], m = from[1], n = from[0];
        long below = frames == 0 ? 0 : descend(frames - 1, from);
        long first = ((((((below ^ a) + b) ^ c) + d) ^ e) + f) ^ g;
        return ((((((first + h) ^ i) + j) ^ k) + l) ^ m) + n;
    }
}
