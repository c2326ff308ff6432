package dev.quiver.flight.internal;

import dev.quiver.pools.netty.PoolByteBufAllocator;
import dev.quiver.spi.Block;
import io.netty.buffer.ByteBuf;
import java.util.concurrent.atomic.AtomicLong;

/** Gives Netty its direct buffers from an Arrow allocator. Batches never take of the {@link NetworkPool}'s spare. */
final class ArrowByteBufAllocator extends PoolByteBufAllocator {
    private final NetworkPool pool;
    private final AtomicLong batchBytes = new AtomicLong();

    ArrowByteBufAllocator(NetworkPool pool) {
        super(pool);
        this.pool = pool;
    }

    /** An empty buffer of a fixed size that takes nothing from the spare. */
    ByteBuf pooledBuffer(int bytes) {
        return wrap(pool.fromArrow(bytes, () -> {}), bytes, bytes);
    }

    /** Likewise, for a piece of a batch that is to be sent. */
    ByteBuf batchBuffer(int bytes) {
        Block block = pool.fromArrow(bytes, () -> batchBytes.addAndGet(-bytes));
        batchBytes.addAndGet(bytes);
        return wrap(block, bytes, bytes);
    }

    /** What all calls have yet to send. */
    long batchBytes() {
        return batchBytes.get();
    }

    /** Whether any of the spare is in use. */
    boolean isShort() {
        return pool.isShort();
    }
}
