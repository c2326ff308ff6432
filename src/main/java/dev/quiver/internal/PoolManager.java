package dev.quiver.internal;

import dev.quiver.internal.os.MallocTuning;
import dev.quiver.internal.os.RawMemory;
import dev.quiver.internal.text.Units;
import dev.quiver.spi.Block;
import dev.quiver.spi.Hint;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolExhaustedException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.ReferenceManager;
import org.jspecify.annotations.Nullable;

/** The one adapter from the pool contract to Arrow. */
public final class PoolManager extends AllocationManager {
    /** Within one page there is nothing to leave unwritten, and next to nothing to copy. */
    private static final long LEAST_HINTED_BYTES = 4097;

    /** Native consumers expect a real, aligned address even of an empty buffer. */
    private static final ArrowBuf EMPTY =
            new ArrowBuf(ReferenceManager.NO_OP, null, 0, Units.roundUp(RawMemory.allocate(128), 64));

    private final long bytes;
    private final Block block;
    private final boolean grown;
    private boolean outgrown;

    /** The managers that are open over the block, once it has been asked to grow. The last one releases it. */
    private volatile @Nullable AtomicInteger sharers;

    private @Nullable Runnable beforeRelease;
    private @Nullable Object history;

    private PoolManager(BufferAllocator allocator, Block block, long bytes, boolean grown) {
        super(allocator);
        this.block = block;
        this.grown = grown;
        this.bytes = bytes;
    }

    public static Factory factory(Pool pool) {
        return factory(pool, false, true);
    }

    /** @param standsIn whether Arrow's own manager would otherwise have shown these sizes to {@code malloc} */
    static Factory factory(Pool pool, boolean standsIn, boolean growsInPlace) {
        return new PoolFactory(pool, standsIn, growsInPlace);
    }

    /** A manager that owns {@code block} from now on, also if this call fails. */
    public static PoolManager of(BufferAllocator allocator, Block block, long bytes) {
        try {
            return new PoolManager(allocator, block, bytes, false);
        } catch (RuntimeException | Error e) {
            block.release();
            throw e;
        }
    }

    /** Lets a tracer hear of the release, ahead of those that asked earlier. Call it before Arrow has the manager. */
    public void beforeRelease(Runnable action) {
        Runnable earlier = beforeRelease;
        beforeRelease = earlier == null
                ? action
                : () -> {
                    try {
                        action.run();
                    } finally {
                        earlier.run();
                    }
                };
    }

    /** Whether it came about by growth in place, and so without a copy. */
    public boolean isGrown() {
        return grown;
    }

    /** What a tracer keeps of this buffer's references, so that it lives exactly as long. */
    public @Nullable Object history() {
        return history;
    }

    public void setHistory(Object history) {
        this.history = history;
    }

    @Override
    public long getSize() {
        return bytes;
    }

    @Override
    public long memoryAddress() {
        return block.address();
    }

    @Override
    protected void release0() {
        try {
            if (beforeRelease != null) {
                beforeRelease.run();
            }
        } finally {
            AtomicInteger open = sharers;
            if (open == null || open.decrementAndGet() == 0) {
                block.release();
            }
        }
    }

    /** A larger manager over the same block; null if that cannot grow. */
    private @Nullable PoolManager grow(BufferAllocator allocator, long newBytes, Intent intent) {
        AtomicInteger open = sharers == null ? new AtomicInteger(1) : sharers;
        // The block can be larger than this manager, where a growth has failed after the pool had made it.
        if (newBytes <= bytes || outgrown || open.get() != 1 || !intent.isCallers() || !block.grow(newBytes)) {
            return null;
        }
        outgrown = true;
        PoolManager larger = new PoolManager(allocator, block, newBytes, true);
        open.incrementAndGet();
        sharers = open;
        larger.sharers = open;
        intent.grewInPlace();
        return larger;
    }

    private record PoolFactory(Pool pool, boolean standsIn, boolean growsInPlace) implements Factory {
        @Override
        public AllocationManager create(BufferAllocator allocator, long bytes) {
            if (standsIn) {
                MallocTuning.see(bytes);
            }
            Intent intent = bytes < LEAST_HINTED_BYTES ? null : Intent.of(allocator);
            try {
                // The memory comes first, because the manager's constructor registers it with the allocator.
                return intent == null ? of(allocator, pool.allocate(bytes), bytes) : create(allocator, bytes, intent);
            } catch (PoolExhaustedException e) {
                throw new OutOfMemoryException(e.getMessage(), e);
            }
        }

        private PoolManager create(BufferAllocator allocator, long bytes, Intent intent) {
            Intent.withdraw();
            Hint hint = intent.hint();
            if (!growsInPlace) {
                return of(allocator, hint.isSparse() ? pool.allocate(bytes, Hint.SPARSE) : pool.allocate(bytes), bytes);
            }
            PoolManager old = intent.replaced();
            PoolManager grown = old == null ? null : old.grow(allocator, bytes, intent);
            return grown != null ? grown : of(allocator, pool.allocate(bytes, hint), bytes);
        }

        @Override
        public ArrowBuf empty() {
            return EMPTY;
        }
    }
}
