package dev.quiver.pools.internal.heap;

import dev.quiver.spi.Block;
import org.jspecify.annotations.Nullable;

/** A block of a {@link CoalescingPool}: one slot of a slab, or a whole span. Caches reuse the object. */
public final class Chunk implements Block {
    /** The bin of every chunk that is a whole span. The other bins are the size classes. */
    static final int SPAN_BIN = SizeClasses.COUNT;

    final Span span;
    final @Nullable Slab slab;
    final int bin;
    final long bytes;

    @Nullable
    Chunk nextOrphan;

    private final long address;
    private final CoalescingPool pool;

    Chunk(CoalescingPool pool, Span span, @Nullable Slab slab, int bin, long address, long bytes) {
        this.pool = pool;
        this.span = span;
        this.slab = slab;
        this.bin = bin;
        this.address = address;
        this.bytes = bytes;
    }

    @Override
    public long address() {
        return address;
    }

    /** Does not fail for want of heap or stack: nobody would release the chunk a second time. */
    @Override
    public void release() {
        try {
            pool.release(this);
        } catch (VirtualMachineError e) {
            // Written out here, since a call or a new object could fail in the same way.
            Orphans orphans = pool.orphans;
            synchronized (orphans) {
                nextOrphan = orphans.first;
                orphans.first = this;
            }
        }
    }

    public Extent extent() {
        return span.region.extent;
    }
}
