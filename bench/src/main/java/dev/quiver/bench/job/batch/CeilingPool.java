package dev.quiver.bench.job.batch;

import dev.quiver.PoolStatistics;
import dev.quiver.internal.PoolManager;
import dev.quiver.internal.arrow.ArrowInternals;
import dev.quiver.spi.Block;
import dev.quiver.spi.Pool;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/**
 * The ceiling: one thread's worker gets the buffer that it has just given back, with no lock, search or count. The
 * worker does all else as under an allocator. Only where it holds several buffers at once are there several.
 */
final class CeilingPool implements Pool {
    private final BufferAllocator backing;
    private final List<Reused> free = new ArrayList<>();

    /** The buffers are taken once from {@code backing}, which is to give pre-touched huge pages. */
    CeilingPool(BufferAllocator backing) {
        this.backing = backing;
    }

    BufferAllocator newRoot() {
        return ArrowInternals.root(PoolManager.factory(this));
    }

    @Override
    public Block allocate(long bytes) {
        // The newest that fits, unless it is much too large and so better kept for the request that it was made for.
        for (int i = free.size() - 1; i >= 0; i--) {
            long capacity = free.get(i).memory.capacity();
            if (bytes <= capacity && capacity / 4 <= bytes) {
                return free.remove(i);
            }
        }
        // Batches that grow would otherwise leave a trail of buffers, each a little too small.
        free.removeIf(reused -> reused.dropIfOutgrownBy(bytes));
        return new Reused(backing.buffer(bytes));
    }

    @Override
    public PoolStatistics statistics() {
        return PoolStatistics.NONE;
    }

    @Override
    public void close() {
        free.forEach(reused -> reused.memory.close());
        free.clear();
    }

    private final class Reused implements Block {
        private final ArrowBuf memory;

        Reused(ArrowBuf memory) {
            this.memory = memory;
        }

        boolean dropIfOutgrownBy(long bytes) {
            boolean outgrown = memory.capacity() < bytes && memory.capacity() > bytes / 2;
            if (outgrown) {
                memory.close();
            }
            return outgrown;
        }

        @Override
        public long address() {
            return memory.memoryAddress();
        }

        @Override
        public void release() {
            free.add(this);
        }
    }
}
