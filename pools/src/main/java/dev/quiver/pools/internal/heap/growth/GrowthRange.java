package dev.quiver.pools.internal.heap.growth;

import dev.quiver.pools.internal.Grants.Grant;
import dev.quiver.pools.internal.heap.base.StackRoom;
import dev.quiver.spi.Block;
import dev.quiver.spi.Hint;
import org.jspecify.annotations.Nullable;

/**
 * A mapping for one buffer at a time, which starts at its start and has the rest to grow into. Just the held bytes are
 * writable, so that no huge page reaches past them. Those behind the used ones are idle, and wait for a larger buffer.
 *
 * <p>{@link GrowthTier}'s lock guards the bytes and the times. The rest is its user's.
 */
final class GrowthRange implements Block {
    final int index;

    /** 0 while it has none. */
    long mapping;

    long mappingBytes;
    long start;

    /** From {@link #start}, as are the other counts. */
    long roomBytes;

    long smallBytes;
    long heldBytes;
    long usedBytes;

    /** Whether the idle bytes are being returned. */
    boolean inTransit;

    /** The time by which all of the held bytes had last been used. */
    long filledNanos;

    /** The most that has been used since, and when it was last released. */
    long recentBytes;

    long releasedNanos;

    /** Of its last buffer. */
    Hint hint = Hint.GROWING;

    long threadId;
    int offsetBytes;
    long blockBytes;

    @Nullable
    Grant grant;

    /** Whether it was released with too little stack to put it away. */
    volatile boolean orphaned;

    private final GrowthTier tier;

    GrowthRange(GrowthTier tier, int index) {
        this.tier = tier;
        this.index = index;
    }

    @Override
    public long address() {
        return start + offsetBytes;
    }

    @Override
    public boolean grow(long bytes) {
        StackRoom.ensure();
        return tier.extend(this, bytes);
    }

    /** Does not fail for want of stack: nobody would release the block a second time. */
    @Override
    public void release() {
        try {
            tier.release(this);
        } catch (VirtualMachineError e) {
            orphaned = true;
            tier.hasOrphans = true;
        }
    }
}
