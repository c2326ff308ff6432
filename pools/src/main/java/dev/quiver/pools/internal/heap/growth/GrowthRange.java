package dev.quiver.pools.internal.heap.growth;

import dev.quiver.internal.os.SystemCallException;
import dev.quiver.internal.text.Units;
import dev.quiver.pools.internal.AddressBudget;
import dev.quiver.pools.internal.PendingGrowth.Grant;
import dev.quiver.pools.internal.heap.base.StackProbe;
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
    /** It has small pages this far. Past it, the unwritten rest of a huge page is at most a fifth of the buffer. */
    static final long SMALL_PAGES_BYTES = 8L << 20;

    /** Before the start, the small pages, the huge pages, and the rest. */
    private static final int MAPPINGS = 4;

    /** Ranges start that many base pages apart within a huge page, or their pages would share the sets of the TLB. Odd. */
    private static final int LEAD_PAGES = 37;

    final int index;
    long start;

    /** From {@link #start}, as are the other counts. */
    long roomBytes;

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
    private long mapping;
    private long mappingBytes;
    private long smallBytes;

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
        StackProbe.ensure();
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

    boolean isMapped() {
        return mapping != 0;
    }

    /** False where the process is short of addresses or mappings. */
    boolean map(long wantedBytes, boolean forSmallBuffer) {
        AddressBudget budget = tier.machine.addressBudget();
        long unitBytes = tier.unitBytes;
        mappingBytes = Units.roundUp(wantedBytes, unitBytes) + 2 * unitBytes;
        if (!budget.tryAddAddresses(mappingBytes, forSmallBuffer)) {
            return false;
        }
        try {
            if (budget.tryAddMappings(MAPPINGS)) {
                mapping = tier.machine.reserve(mappingBytes);
                long leadBytes = tier.pretouches ? 0 : (long) index * LEAD_PAGES * tier.pageBytes % unitBytes;
                start = Units.roundUp(mapping, unitBytes) + leadBytes;
                roomBytes = mapping + mappingBytes - start;
                long smallEnd = Units.roundUp(start + SMALL_PAGES_BYTES + tier.pageBytes, unitBytes);
                smallBytes = !tier.huge ? roomBytes : tier.pretouches ? 0 : smallEnd - start;
                budget.mappedAt(mapping);
            }
        } catch (SystemCallException e) {
            // The buffer is copied instead.
        } finally {
            budget.removeAddresses(isMapped() ? 0 : mappingBytes);
        }
        return isMapped();
    }

    void commit(long from, long to) throws SystemCallException {
        long smallEnd = Math.max(from, Math.min(to, smallBytes));
        tier.machine.advise(start + from, smallEnd - from, false);
        tier.machine.advise(start + smallEnd, to - smallEnd, true);
        tier.machine.commit(start + from, to - from);
    }

    void unmap() throws SystemCallException {
        tier.machine.unmap(mapping, mappingBytes);
        mapping = 0;
        tier.machine.addressBudget().removeAddresses(mappingBytes);
    }
}
