package dev.quiver.pools.internal.heap.slab;

import dev.quiver.pools.internal.heap.base.SizeClasses;
import dev.quiver.pools.internal.heap.range.Span;
import dev.quiver.spi.Block;
import org.jspecify.annotations.Nullable;

/** One slot of a slab, or a whole span, as a block. Caches reuse the object. */
public final class Chunk implements Block {
    /** The bin of every chunk that is a whole span. The other bins are the size classes. */
    public static final int SPAN_BIN = SizeClasses.COUNT;

    public final Span span;
    public final int bin;
    public final long bytes;

    final @Nullable Slab slab;

    private final long address;
    private final Owner owner;
    private @Nullable Chunk nextOrphan;

    /** Where chunks go when they are released. */
    public abstract static class Owner {
        /** Those that were released with too little heap or stack to put them away. */
        private volatile @Nullable Chunk firstOrphan;

        /** If this throws, the chunk is still the caller's. */
        protected abstract void release(Chunk chunk);

        public abstract boolean isClosed();

        protected final @Nullable Chunk pollOrphan() {
            if (firstOrphan == null) {
                return null;
            }
            synchronized (this) {
                Chunk chunk = firstOrphan;
                if (chunk != null) {
                    firstOrphan = chunk.nextOrphan;
                    chunk.nextOrphan = null;
                }
                return chunk;
            }
        }
    }

    /** All of a span, from that address in it. */
    public Chunk(Owner owner, Span span, long address, long bytes) {
        this(owner, span, null, SPAN_BIN, address, bytes);
    }

    Chunk(Owner owner, Span span, @Nullable Slab slab, int bin, long address, long bytes) {
        this.owner = owner;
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
            owner.release(this);
        } catch (VirtualMachineError e) {
            // Written out here, since a call or a new object could fail in the same way.
            synchronized (owner) {
                nextOrphan = owner.firstOrphan;
                owner.firstOrphan = this;
            }
        }
    }
}
