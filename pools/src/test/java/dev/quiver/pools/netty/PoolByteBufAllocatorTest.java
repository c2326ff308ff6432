package dev.quiver.pools.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.util.IllegalReferenceCountException;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.internal.OutOfDirectMemoryError;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PoolByteBufAllocatorTest {
    private static final int MIB = 1 << 20;
    private static final ResourceLeakDetector.Level USUAL = ResourceLeakDetector.getLevel();

    @BeforeAll
    static void detectEveryLeak() {
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.PARANOID);
    }

    @AfterAll
    static void detectAsUsual() {
        ResourceLeakDetector.setLevel(USUAL);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Arena", "Arena:grow=false", "Arena:fill=poison", "Direct", "Mmap", "Guard", "NettyPooled"})
    void seededOperationsEndAsOnNettysUnpooledAllocator(String spec) {
        try (PoolByteBufAllocator pool = PoolByteBufAllocator.create(spec)) {
            for (int seed = 0; seed < 8; seed++) {
                assertThat(new ByteBufWalk(pool, seed).steps(250))
                        .as("seed %d", seed)
                        .isEqualTo(new ByteBufWalk(UnpooledByteBufAllocator.DEFAULT, seed).steps(250));
            }

            assertThat(pool.statistics().liveBytes()).isZero();
        }
    }

    @Test
    void nettysLeakDetectorWatchesItsBuffers() {
        try (PoolByteBufAllocator pool = PoolByteBufAllocator.create("Arena")) {
            ByteBuf buffer = pool.buffer(8);

            assertThat(buffer.getClass().getSimpleName()).isEqualTo("AdvancedLeakAwareByteBuf");
            assertThat(buffer.release()).isTrue();
        }
    }

    @EnabledOnOs(OS.LINUX)
    @ParameterizedTest
    @CsvSource({"Arena, true", "Arena:grow=false, false", "Direct, false"})
    void aGrowingBufferKeepsItsAddressWhereThePoolOffersThat(String spec, boolean keeps) {
        try (PoolByteBufAllocator pool = PoolByteBufAllocator.create(spec)) {
            ByteBuf buffer = pool.buffer(8).writeLong(42).capacity(MIB);
            long address = buffer.memoryAddress();

            buffer.capacity(32 * MIB);

            assertThat(buffer.memoryAddress() == address).isEqualTo(keeps);
            assertThat(buffer.readLong()).isEqualTo(42);
            buffer.release();
        }
    }

    @Test
    void atTheLimitItThrowsNettysErrorAndTheBufferStaysWhole() {
        try (PoolByteBufAllocator pool = PoolByteBufAllocator.create("limit=8m")) {
            ByteBuf buffer = pool.buffer(8).writeLong(42).capacity(MIB);

            assertThatThrownBy(() -> pool.buffer(9 * MIB))
                    .isInstanceOf(OutOfDirectMemoryError.class)
                    .hasMessageContaining("quiver.limit");
            assertThatThrownBy(() -> buffer.capacity(9 * MIB)).isInstanceOf(OutOfDirectMemoryError.class);
            assertThat(buffer.capacity()).isEqualTo(MIB);
            assertThat(buffer.readLong()).isEqualTo(42);
            buffer.release();
        }
    }

    @Test
    void aSecondReleaseIsRefusedAndALateViewOutlivesThePool() {
        PoolByteBufAllocator pool = PoolByteBufAllocator.create("Arena");
        ByteBuf stale = pool.buffer(8).capacity(8 * MIB);
        ByteBuf plain = pool.buffer(8 * MIB);
        ByteBuffer grown = stale.nioBuffer(0, 8 * MIB);
        ByteBuffer view = plain.nioBuffer(0, 8 * MIB);
        stale.release();
        plain.release();
        ByteBuf current = pool.buffer(64);

        assertThatThrownBy(stale::release).isInstanceOf(IllegalReferenceCountException.class);
        assertThat(pool.statistics().liveBytes()).isEqualTo(64);

        pool.close();
        current.release();

        assertThat(pool.statistics().heldBytes()).isZero();
        assertThatThrownBy(pool::buffer).isInstanceOf(IllegalStateException.class);
        assumeTrue(OS.LINUX.isCurrentOs());
        assertThat(view.get(7 * MIB)).isZero();
        assertThat(grown.get(7 * MIB)).isZero();
    }
}
