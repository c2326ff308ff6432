package dev.quiver.pools.internal.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.quiver.PoolStatistics;
import dev.quiver.internal.os.RawMemory;
import dev.quiver.internal.settings.Settings;
import dev.quiver.spi.Block;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolProvider;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class NettyPoolTest {
    private static final int MIB = 1 << 20;

    static List<PoolProvider> both() {
        return List.of(new NettyProvider.Pooled(), new NettyProvider.Adaptive());
    }

    @ParameterizedTest
    @MethodSource("both")
    void closingFreesEveryChunk(PoolProvider provider) {
        Pool pool = provider.create(Settings.DEFAULTS);
        for (int bytes = 8; bytes <= 8 * MIB; bytes *= 2) {
            pool.allocate(bytes).release();
        }
        assertThat(pool.statistics().heldBytes()).isPositive();
        pool.close();
        pool.close();
        assertThat(pool.statistics().heldBytes()).isZero();
        assertThatThrownBy(() -> pool.allocate(8)).isInstanceOf(IllegalStateException.class);
    }

    @ParameterizedTest
    @MethodSource("both")
    void chunksStayUntilTheLastBufferGoesEvenAnEmptyOne(PoolProvider provider) {
        Pool pool = provider.create(Settings.DEFAULTS);
        Block empty = pool.allocate(0);
        Block block = pool.allocate(1024);
        RawMemory.putLong(block.address(), 42);
        pool.close();
        assertThat(RawMemory.getLong(block.address())).isEqualTo(42);
        block.release();
        assertThat(pool.statistics().idleBytes()).isPositive();
        empty.release();
        assertThat(pool.statistics().heldBytes()).isZero();
    }

    @Test
    void aBadChunkIsRefusedBeforeAnyPoolIsMade() {
        assertThatThrownBy(Settings.DEFAULTS.withSpec("NettyPooled:chunk=3m")::check)
                .hasMessage("quiver.chunk is '3m', but must be a power of two from 64 KiB to 1 GiB.");
    }

    @Test
    void aChunkInAnotherThreadsCacheStaysAndOneInTheClosersGoes() throws Exception {
        ExecutorService eventLoop = Executors.newSingleThreadExecutor(FastThreadLocalThread::new);
        try {
            Pool pool = new NettyProvider.Pooled().create(Settings.DEFAULTS);
            eventLoop.submit(() -> pool.allocate(1024).release()).get();
            pool.close();
            assertThat(pool.statistics().heldBytes()).isPositive();
            eventLoop.submit(pool::close).get();
            assertThat(pool.statistics().heldBytes()).isZero();
        } finally {
            eventLoop.shutdown();
            assertThat(eventLoop.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        }
    }

    @Test
    void eachNewChunkCountsAsAGrowthAndMakesThePeak() {
        try (Pool pool = new NettyProvider.Pooled().create(Settings.DEFAULTS.with("chunk", "4m"))) {
            List<Block> blocks = new ArrayList<>();
            for (int i = 0; i < 12; i++) {
                blocks.add(pool.allocate(MIB));
            }
            long heldBytes = pool.statistics().heldBytes();
            blocks.forEach(Block::release);
            assertThat(heldBytes).isEqualTo(12 * MIB);
            assertThat(pool.statistics())
                    .returns(heldBytes, PoolStatistics::peakBytes)
                    .returns(9L, PoolStatistics::reusedAllocations)
                    .returns(3L, PoolStatistics::systemCalls);
        }
    }
}
