package dev.quiver.pools.netty;

import dev.quiver.internal.os.RawMemory;
import dev.quiver.spi.Block;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledDirectByteBuf;
import io.netty.util.internal.CleanableDirectBuffer;
import java.nio.ByteBuffer;

/** A Netty buffer over a pool's block. Netty's class does all but get and free the memory. */
final class BlockByteBuf extends UnpooledDirectByteBuf {
    private final PoolByteBufAllocator allocator;
    private Block block;
    private int blockBytes;

    BlockByteBuf(PoolByteBufAllocator allocator, Block block, int bytes, int mostBytes) {
        super(allocator, allocator.view(block, bytes), mostBytes);
        this.allocator = allocator;
        this.block = block;
        blockBytes = bytes;
        clear();
    }

    /** Stays where it is if the block can grow, or is still half used. */
    @Override
    public ByteBuf capacity(int bytes) {
        checkNewCapacity(bytes);
        if (bytes == capacity()) {
            return this;
        }
        Block old = block;
        boolean stays = bytes > blockBytes ? allocator.grows() && old.grow(bytes) : bytes >= blockBytes / 2;
        if (!stays) {
            block = allocator.allocate(bytes, bytes > blockBytes);
            RawMemory.copy(old.address(), block.address(), Math.min(bytes, capacity()));
        }
        blockBytes = stays ? Math.max(blockBytes, bytes) : bytes;
        int read = Math.min(readerIndex(), bytes);
        int written = Math.min(writerIndex(), bytes);
        try {
            // By way of no bytes, since Netty copies those that it has into the new view.
            super.capacity(0);
            super.capacity(bytes);
            return setIndex(read, written);
        } finally {
            if (!stays) {
                allocator.release(old);
            }
        }
    }

    /** Netty's native transports copy a buffer that has none, or refuse it. */
    @Override
    public boolean hasMemoryAddress() {
        return true;
    }

    @Override
    public long memoryAddress() {
        ensureAccessible();
        return block.address();
    }

    /** What Netty 4.1 calls. */
    @Override
    @SuppressWarnings("deprecation")
    protected ByteBuffer allocateDirect(int bytes) {
        return allocator.view(block, bytes);
    }

    /** What Netty 4.2 calls. */
    @Override
    protected CleanableDirectBuffer allocateDirectBuffer(int bytes) {
        return View.of(allocateDirect(bytes));
    }

    @Override
    @SuppressWarnings("deprecation")
    protected void freeDirect(ByteBuffer view) {
        // The block is released instead.
    }

    @Override
    protected void deallocate() {
        super.deallocate();
        allocator.release(block);
    }

    private record View(ByteBuffer buffer) implements CleanableDirectBuffer {
        /** Keeps the verifier of the class above from loading an interface that Netty 4.1 lacks. */
        static CleanableDirectBuffer of(ByteBuffer view) {
            return new View(view);
        }

        @Override
        public void clean() {
            // The block is released instead.
        }
    }
}
