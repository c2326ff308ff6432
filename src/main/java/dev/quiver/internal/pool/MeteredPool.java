package dev.quiver.internal.pool;

import static java.util.Objects.requireNonNull;

import dev.quiver.PoolStatistics;
import dev.quiver.spi.Block;
import dev.quiver.spi.Hint;
import dev.quiver.spi.Pool;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Puts the live bytes of a user's own pool under the cap that the process shares, and into its gauges. */
public final class MeteredPool extends ForwardingPool implements Metered {
    private final String name;

    private final Cap cap;
    private final AtomicLong liveBlocks = new AtomicLong();
    private final LongAdder allocations = new LongAdder();
    private final LongAccumulator peakBytes = new LongAccumulator(Math::max, 0);

    public MeteredPool(String name, Pool pool, Cap cap) {
        super(pool);
        this.name = name;

        this.cap = cap;
    }

    @Override
    protected Block obtain(long bytes, @Nullable Hint hint) {
        Exhaustion.checkRequest(name, bytes, false);
        Counted counted = new Counted(bytes);
        if (!cap.tryTake(bytes)) {
            throw Exhaustion.atLimit(name, bytes, cap);
        }
        try {
            counted.block = forward(bytes, hint);
        } catch (RuntimeException | Error e) {
            cap.giveBack(bytes);
            throw e;
        }
        liveBlocks.incrementAndGet();
        allocations.increment();
        peakBytes.accumulate(cap.ownBytes());
        return counted;
    }

    /** With this class's count, where the pool keeps none. */
    @Override
    public PoolStatistics quickStatistics() {
        PoolStatistics own = pool.quickStatistics();
        long liveBytes = cap.ownBytes();
        return own.equals(PoolStatistics.NONE)
                ? new PoolStatistics(
                        liveBytes, liveBytes, Math.max(liveBytes, peakBytes.get()), 0, allocations.sum(), 0, 0)
                : own;
    }

    @Override
    public long liveBlocks() {
        return liveBlocks.get();
    }

    /** Made before the memory is taken, so that a full heap cannot strand that. */
    private final class Counted implements Block {
        private long bytes;
        private @Nullable Block block;

        Counted(long bytes) {
            this.bytes = bytes;
        }

        @Override
        public long address() {
            return requireNonNull(block).address();
        }

        @Override
        public boolean grow(long newBytes) {
            long moreBytes = newBytes - bytes;
            if (!cap.tryTake(moreBytes)) {
                return false;
            }
            try {
                bytes = requireNonNull(block).grow(newBytes) ? newBytes : bytes;
            } finally {
                cap.giveBack(bytes == newBytes ? 0 : moreBytes);
            }
            peakBytes.accumulate(cap.ownBytes());
            return bytes == newBytes;
        }

        @Override
        public void release() {
            requireNonNull(block).release();
            liveBlocks.decrementAndGet();
            cap.giveBack(bytes);
        }
    }
}
