package example;

import dev.quiver.PoolStatistics;
import dev.quiver.spi.Block;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolProvider;
import dev.quiver.spi.PoolSettings;
import org.apache.arrow.memory.util.MemoryUtil;

public final class Malloc implements PoolProvider {
    @Override
    public String name() {
        return "Malloc";
    }

    @Override
    public Pool create(PoolSettings settings) {
        return new Pool() {
            @Override
            public Block allocate(long bytes) {
                return new Aligned(MemoryUtil.allocateMemory(bytes + 63));
            }

            @Override
            public PoolStatistics statistics() {
                return PoolStatistics.NONE;
            }

            @Override
            public void close() {}
        };
    }

    private record Aligned(long start) implements Block {
        @Override
        public long address() {
            return (start + 63) & -64L;
        }

        @Override
        public void release() {
            MemoryUtil.freeMemory(start);
        }
    }
}
