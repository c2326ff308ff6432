package dev.quiver.pools.internal.heap.base;

import dev.quiver.internal.text.Units;

/** The sizes of small buffers: steps of 64 bytes up to 256, then four per doubling, which wastes at most a fifth. */
public final class SizeClasses {
    /** Above this, rounding to {@link #SPAN_UNIT_BYTES} wastes less than a class would. */
    public static final int LARGEST_BYTES = 64 << 10;

    /** Spans are multiples of the base page, so that no sliver too small to use is left between them. */
    public static final int SPAN_UNIT_BYTES = 4 << 10;

    public static final int COUNT = of(LARGEST_BYTES) + 1;

    private SizeClasses() {}

    /** The smallest class that holds 0 to {@link #LARGEST_BYTES} bytes. */
    public static int of(int bytes) {
        int last = Math.max(bytes - 1, 0);
        // The step is 64 bytes, or a quarter of the power of two below.
        int stepShift = 29 - Integer.numberOfLeadingZeros(last | 256);
        return (stepShift - 6) * 4 + (last >>> stepShift);
    }

    public static int bytes(int sizeClass) {
        return sizeClass < 4 ? (sizeClass + 1) * 64 : (sizeClass % 4 + 5) << (sizeClass / 4 + 5);
    }

    public static long spanBytes(long bytes) {
        return Units.roundUp(bytes, SPAN_UNIT_BYTES);
    }
}
