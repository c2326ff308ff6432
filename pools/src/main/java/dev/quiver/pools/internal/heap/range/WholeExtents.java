package dev.quiver.pools.internal.heap.range;

import dev.quiver.internal.os.SystemCallException;
import dev.quiver.pools.internal.Machine;

/** Extents that can only be returned whole: small requests share one, and a large request gets one of its size. */
public class WholeExtents implements ExtentSource {
    /** {@code malloc} aligns to 16 bytes only. */
    protected static final int ALIGNMENT_BYTES = 64;

    protected final Machine machine;
    private final long sharedBytes;

    public WholeExtents(Machine machine, long limitBytes) {
        this.machine = machine;
        sharedBytes = ExtentSource.unitBytes(limitBytes);
    }

    @Override
    public final long unitBytes() {
        return sharedBytes;
    }

    @Override
    public final long costBytes(long bytes, boolean tight) {
        // A quarter, so that what is left over at the end of a shared extent is at most that.
        return tight || bytes > sharedBytes / 4 ? bytes : sharedBytes;
    }

    @Override
    public Extent open(long bytes, long costBytes, Zone zone) throws SystemCallException {
        return MappedExtent.of(machine, costBytes);
    }
}
