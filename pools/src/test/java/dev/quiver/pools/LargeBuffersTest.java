package dev.quiver.pools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.internal.os.RawMemory;
import dev.quiver.internal.settings.Settings;
import dev.quiver.pools.internal.arena.ArenaProvider;
import dev.quiver.spi.Block;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolExhaustedException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Threads pass partly written buffers around on real memory, while the pool moves and returns the pages beside them. */
@Timeout(120)
class LargeBuffersTest {
    private static final int STEPS = 500;
    private static final long STAMP_STRIDE_BYTES = 256 << 10;

    private final AtomicReferenceArray<Stamped> slots = new AtomicReferenceArray<>(8);

    private record Stamped(Block block, long writtenBytes, long stamp) {
        Stamped {
            for (long at = writtenBytes - Long.BYTES; at >= 0; at -= STAMP_STRIDE_BYTES) {
                RawMemory.putLong(block.address() + at, stamp + at);
            }
        }

        void checkAndRelease() {
            for (long at = writtenBytes - Long.BYTES; at >= 0; at -= STAMP_STRIDE_BYTES) {
                assertThat(RawMemory.getLong(block.address() + at)).isEqualTo(stamp + at);
            }
            block.release();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Arena:idle=10ms", "Arena:limit=64m"})
    void noLiveByteIsMovedOrReturned(String spec) throws Exception {
        try (Pool pool = new ArenaProvider().create(Settings.DEFAULTS.withSpec(spec))) {
            List<FutureTask<Boolean>> tasks = IntStream.range(0, 4)
                    .mapToObj(seed -> new FutureTask<>(() -> swap(pool, new Random(seed)), true))
                    .toList();
            tasks.forEach(task -> new Thread(task).start());
            for (FutureTask<Boolean> task : tasks) {
                task.get();
            }
            for (int slot = 0; slot < slots.length(); slot++) {
                put(slot, null);
            }
            assertThat(pool.statistics().liveBytes()).isZero();
            // The idle thread may have a slice in hand.
            while (pool.quickStatistics().heldBytes() > 0) {
                pool.trim();
            }
        }
    }

    private void swap(Pool pool, Random random) {
        for (int step = 0; step < STEPS; step++) {
            int bits = 16 + random.nextInt(9);
            long bytes = (1L << bits) + Long.BYTES * random.nextLong(1L << (bits - 3));
            // Half of the sizes stay mostly unwritten.
            long writtenBytes = bits % 2 == 0 ? 4096 : bytes;
            Stamped stamped;
            try {
                stamped = new Stamped(pool.allocate(bytes), writtenBytes, random.nextLong());
            } catch (PoolExhaustedException e) {
                stamped = null;
            }
            put(random.nextInt(slots.length()), stamped);
        }
    }

    private void put(int slot, Stamped stamped) {
        Stamped old = slots.getAndSet(slot, stamped);
        if (old != null) {
            old.checkAndRelease();
        }
    }
}
