package dev.quiver.pools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.quiver.SettingsException;
import dev.quiver.spi.PoolExhaustedException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ByteBufferPoolTest {
    @AutoClose
    private final ByteBufferPool pool = ByteBufferPool.create("limit=8m");

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 1000, 65_536, 65_537, 5_000_000})
    void aReusedBufferLooksLikeANewOne(int bytes) {
        try (PooledBuffer first = pool.acquire(bytes)) {
            first.buffer().order(ByteOrder.LITTLE_ENDIAN).position(bytes / 2);
        }
        try (PooledBuffer second = pool.acquire(bytes)) {
            ByteBuffer buffer = second.buffer();
            assertThat(new int[] {buffer.position(), buffer.limit(), buffer.capacity()})
                    .containsExactly(0, bytes, bytes);
            assertThat(buffer.order()).isEqualTo(ByteOrder.BIG_ENDIAN);
            assertThat(buffer.isDirect()).isTrue();
            assertThat(buffer.alignmentOffset(0, 64)).isZero();
        }
        assertThat(pool.statistics().reuseRate()).isEqualTo(0.5);
    }

    @Test
    void aSecondReleaseThrowsEvenWhenTheMemoryIsOutAgain() {
        PooledBuffer stale = pool.acquire(100);
        ByteBuffer kept = stale.buffer();
        stale.close();
        try (PooledBuffer current = pool.acquire(100)) {
            assertThatThrownBy(stale::close).isInstanceOf(IllegalStateException.class);
            assertThatThrownBy(stale::buffer).isInstanceOf(IllegalStateException.class);
            assertThatThrownBy(() -> kept.clear().get(0)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThat(current.buffer().remaining()).isEqualTo(100);
            assertThat(pool.statistics().liveBytes()).isEqualTo(128);
        }
    }

    @Test
    void aForeignReleaseThrowsAndChangesNothing() {
        try (ByteBufferPool other = ByteBufferPool.create();
                PooledBuffer foreign = other.acquire(64)) {
            assertThatThrownBy(() -> pool.release(foreign)).isInstanceOf(IllegalArgumentException.class);
            assertThat(other.statistics().liveBytes()).isEqualTo(64);
        }
    }

    @Test
    void refusesWhatItCannotGive() {
        assertThatThrownBy(() -> pool.acquire(9 << 20)).isInstanceOf(PoolExhaustedException.class);
        assertThatThrownBy(() -> pool.acquire(-1)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> pool.acquire(Integer.MAX_VALUE)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> ByteBufferPool.create("limt=1g")).isInstanceOf(SettingsException.class);
    }

    @Test
    void fillApplies() {
        try (ByteBufferPool zeroing = ByteBufferPool.create("fill=zero")) {
            for (int round = 0; round < 2; round++) {
                try (PooledBuffer pooled = zeroing.acquire(8)) {
                    assertThat(pooled.buffer().getLong(0)).isZero();
                    pooled.buffer().putLong(-1);
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Arena", " arena:limit=8m", "Direct", "Mmap", "Guard", "NettyPooled", "NettyAdaptive"})
    void anyPoolServesChannels(String spec, @TempDir Path folder) throws IOException {
        try (ByteBufferPool named = ByteBufferPool.create(spec);
                FileChannel file = FileChannel.open(
                        folder.resolve("file"),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE);
                PooledBuffer out = named.acquire(100_000);
                PooledBuffer in = named.acquire(100_000)) {
            file.write(out.buffer().putLong(99_992, 42));
            file.read(in.buffer(), 0);

            assertThat(in.buffer().flip()).isEqualTo(out.buffer().flip());
            assertThat(named.statistics().allocations()).isEqualTo(2);
        }
    }

    @Test
    void arrowsOwnManagersAreNoPools() {
        assertThatThrownBy(() -> ByteBufferPool.create("Netty"))
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining("NettyPooled");
    }
}
