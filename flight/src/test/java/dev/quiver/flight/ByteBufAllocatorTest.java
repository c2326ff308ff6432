package dev.quiver.flight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.quiver.Quiver;
import dev.quiver.QuiverAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.OutOfMemoryException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The allocator is closed after each test, so any leak fails it. */
class ByteBufAllocatorTest {
    private static final int MIB = 1 << 20;

    @AutoClose
    private final QuiverAllocator arrow =
            Quiver.builder().maxAllocation(4 * MIB).build();

    private final ByteBufAllocator netty = new FastFlight(arrow).byteBufAllocator();

    @Test
    void aBufferIsArrowsUntilItsLastSliceIsReleased() {
        ByteBuf buffer = netty.ioBuffer(1024).writeLong(42);
        ByteBuf slice = buffer.retainedSlice();
        buffer.release();
        assertThat(arrow.getAllocatedMemory()).isEqualTo(1024);
        assertThat(slice.readLong()).isEqualTo(42);
        slice.release();
        assertThat(arrow.getAllocatedMemory()).isZero();
    }

    @Test
    void growingAndShrinkingKeepTheBytesAndStayInArrow() {
        ByteBuf buffer = netty.buffer(0, MIB);
        for (int value = 0; value < MIB / Integer.BYTES; value++) {
            buffer.writeInt(value);
        }
        assertThat(arrow.getAllocatedMemory()).isEqualTo(MIB);
        buffer.capacity(64);
        assertThat(arrow.getAllocatedMemory()).isEqualTo(64);
        assertThat(buffer.getInt(60)).isEqualTo(15);
        buffer.release();
    }

    @Test
    void aRefusedGrowthLeavesTheBufferAsItWas() {
        ByteBuf buffer = netty.buffer(8).writeLong(42);
        assertThatThrownBy(() -> buffer.capacity(64 * MIB)).isInstanceOf(OutOfMemoryException.class);
        assertThat(buffer.readLong()).isEqualTo(42);
        buffer.release();
    }

    @Test
    void aFullAllocatorHasABoundedSpareThatComesBack() {
        for (int round = 0; round < 2; round++) {
            List<ByteBuf> held = new ArrayList<>();
            assertThatThrownBy(() -> {
                        while (true) {
                            held.add(netty.buffer(MIB).writeLong(1));
                        }
                    })
                    .isInstanceOf(OutOfMemoryException.class);
            assertThat(held).hasSize(4 + 8);
            held.add(netty.buffer(9).writeLong(1));
            held.forEach(ByteBuf::release);
        }
    }
}
