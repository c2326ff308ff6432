package dev.quiver.bench.compare;

import dev.quiver.PoolStatistics;
import dev.quiver.internal.Units;
import dev.quiver.internal.os.RawMemory;
import dev.quiver.spi.Block;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolProvider;
import dev.quiver.spi.PoolSettings;

/** Stands for a user's own allocator. It is listed as a service only in a folder that a test makes. */
public final class MallocProvider implements PoolProvider {
    @Override
    public String name() {
        return "Mine";
    }

    @Override
    public Pool create(PoolSettings settings) {
        return new Pool() {
            @Override
            public Block allocate(long bytes) {
                return new Malloced(RawMemory.allocate(bytes + 64));
            }

            @Override
            public PoolStatistics statistics() {
                return PoolStatistics.NONE;
            }

            @Override
            public void close() {}
        };
    }

    private record Malloced(long start) implements Block {
        @Override
        public long address() {
            return Units.roundUp(start, 64);
        }

        @Override
        public void release() {
            RawMemory.free(start);
        }
    }
}
