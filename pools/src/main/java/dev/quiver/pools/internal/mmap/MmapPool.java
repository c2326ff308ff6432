package dev.quiver.pools.internal.mmap;

import dev.quiver.PoolStatistics;
import dev.quiver.internal.Units;
import dev.quiver.internal.os.SystemCallException;
import dev.quiver.pools.internal.Budget;
import dev.quiver.pools.internal.Exhaustion;
import dev.quiver.pools.internal.Machine;
import dev.quiver.spi.Block;
import dev.quiver.spi.Pool;
import java.util.concurrent.atomic.LongAdder;

/** Maps each buffer afresh, touches nothing, and unmaps it on release. */
public final class MmapPool implements Pool {
    private static final long PAGE_BYTES = 4096;
    private static final long ALIGNMENT_BYTES = 64;

    private final String name;
    private final Machine machine;
    private final Budget budget;
    private final LongAdder allocations = new LongAdder();

    /** Room to align in, where {@code malloc} stands in for {@code mmap}. */
    private final long slackBytes;

    private volatile boolean closed;

    public MmapPool(String name, long limitBytes, Machine machine) {
        this.name = name;
        this.machine = machine;
        budget = new Budget(name, limitBytes);
        String whyNot = machine.whyNoPageControl();
        slackBytes = whyNot == null ? 0 : ALIGNMENT_BYTES;
        if (whyNot != null) {
            machine.notice(whyNot + ", so " + name + " uses malloc in place of mmap.");
        }
    }

    @Override
    public Block allocate(long bytes) {
        Exhaustion.checkRequest(name, bytes, closed);
        long heldBytes = Units.roundUp(Math.max(bytes, 1), PAGE_BYTES);
        budget.take(heldBytes);
        long mapping;
        try {
            mapping = machine.map(heldBytes + slackBytes);
        } catch (SystemCallException e) {
            budget.giveBack(heldBytes);
            throw Exhaustion.refused(name, bytes, budget.usedBytes(), e);
        }
        budget.notePeak(budget.usedBytes());
        allocations.increment();
        return new Mapping(mapping, heldBytes);
    }

    @Override
    public PoolStatistics statistics() {
        long held = budget.usedBytes();
        return new PoolStatistics(
                held, held, Math.max(held, budget.peakBytes()), 0, allocations.sum(), 0, machine.calls());
    }

    @Override
    public void close() {
        closed = true;
    }

    private final class Mapping implements Block {
        private final long mapping;
        private final long heldBytes;

        Mapping(long mapping, long heldBytes) {
            this.mapping = mapping;
            this.heldBytes = heldBytes;
        }

        @Override
        public long address() {
            return Units.roundUp(mapping, ALIGNMENT_BYTES);
        }

        @Override
        public void release() {
            try {
                machine.unmap(mapping, heldBytes + slackBytes);
                budget.giveBack(heldBytes);
            } catch (SystemCallException e) {
                machine.notice("a buffer could not be unmapped (" + e.getMessage() + "); see vm.max_map_count.");
            }
        }
    }
}
