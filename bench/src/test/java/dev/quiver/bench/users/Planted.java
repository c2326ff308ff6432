package dev.quiver.bench.users;

import dev.quiver.PoolStatistics;
import dev.quiver.internal.os.RawMemory;
import dev.quiver.internal.pool.ForwardingPool;
import dev.quiver.pools.internal.arena.ArenaProvider;
import dev.quiver.spi.Block;
import dev.quiver.spi.Hint;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolProvider;
import dev.quiver.spi.PoolSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Pools with one fault each, for the lab to find. They are listed as services only in a folder that a test makes. */
public abstract class Planted implements PoolProvider {
    /** Never frees, and says nothing. */
    public static final class Hoarder extends Planted {
        @Override
        Block around(Block block, long bytes) {
            return new Kept(block);
        }
    }

    /** Is lean, and slow. */
    public static final class Slow extends Planted {
        @Override
        Block around(Block block, long bytes) {
            for (long start = System.nanoTime(); bytes >= 1 << 20 && System.nanoTime() - start < 100_000_000; ) {
                LockSupport.parkNanos(1_000_000);
            }
            return block;
        }
    }

    /** Takes and touches four times what is asked for, and claims to hold one byte. */
    public static final class Liar extends Planted {
        @Override
        public Pool create(PoolSettings settings) {
            Pool pool = super.create(settings);
            return new ForwardingPool(pool) {
                @Override
                protected Block obtain(long bytes, Hint hint) {
                    Block block = pool.allocate(4 * bytes);
                    RawMemory.fill(block.address(), 4 * bytes, (byte) 1);
                    return block;
                }

                @Override
                public PoolStatistics statistics() {
                    return new PoolStatistics(1, 1, 1, 0, 0, 0, 0);
                }
            };
        }
    }

    /** Returns a class path with the three of them. */
    public static Path listIn(Path folder) throws IOException {
        Files.write(
                Files.createDirectories(folder.resolve("META-INF/services")).resolve(PoolProvider.class.getName()),
                Stream.of(Hoarder.class, Slow.class, Liar.class)
                        .map(Class::getName)
                        .toList());
        return folder;
    }

    @Override
    public String name() {
        return getClass().getSimpleName();
    }

    @Override
    public Pool create(PoolSettings settings) {
        return new ForwardingPool(new ArenaProvider().create(settings)) {
            @Override
            protected Block obtain(long bytes, Hint hint) {
                return around(pool.allocate(bytes), bytes);
            }

            @Override
            public PoolStatistics statistics() {
                return PoolStatistics.NONE;
            }
        };
    }

    Block around(Block block, long bytes) {
        return block;
    }

    private record Kept(Block block) implements Block {
        @Override
        public long address() {
            return block.address();
        }

        @Override
        public void release() {}
    }
}
