package dev.quiver.flight.internal;

import dev.quiver.PoolStatistics;
import dev.quiver.internal.ArrowFigures;
import dev.quiver.internal.os.RawMemory;
import dev.quiver.spi.Block;
import dev.quiver.spi.Pool;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;

/**
 * An Arrow allocator as a pool. When that is full, a connection must still read and write, if only to fail a call or to drain
 * the queue that filled it. So a few megabytes more may be taken from Netty.
 */
final class NetworkPool implements Pool {
    /** For reads until their frames are copied out, and for what is not a batch. */
    private static final int SPARE_BYTES = 8 << 20;

    /** Frame headers have a spare of their own: gRPC would lose the message whose header it cannot make. */
    private static final int HEADER_SPARE_BYTES = 1 << 20;

    /** Older gRPC asks this much for any header. */
    private static final int HEADER_BYTES = 4096;

    private record Loan(long address, Runnable repay) implements Block {
        @Override
        public void release() {
            repay.run();
        }
    }

    private final BufferAllocator allocator;
    private final Semaphore spare = new Semaphore(SPARE_BYTES);
    private final Semaphore headerSpare = new Semaphore(HEADER_SPARE_BYTES);

    NetworkPool(BufferAllocator allocator) {
        this.allocator = allocator;
    }

    @Override
    public Block allocate(long bytes) {
        try {
            return fromArrow(bytes, () -> {});
        } catch (OutOfMemoryException e) {
            Semaphore room = bytes <= HEADER_BYTES ? headerSpare : spare;
            if (!room.tryAcquire((int) bytes)) {
                throw e;
            }
            return fromNetty((int) bytes, room);
        }
    }

    @Override
    public PoolStatistics statistics() {
        return ArrowFigures.of(List.of(allocator));
    }

    @Override
    public void close() {
        // The allocator is its owner's to close.
    }

    Block fromArrow(long bytes, Runnable released) {
        // Netty needs an address even of an empty buffer, which Arrow's may lack.
        ArrowBuf buffer = allocator.buffer(Math.max(1, bytes));
        return new Loan(buffer.memoryAddress(), () -> {
            buffer.close();
            released.run();
        });
    }

    boolean isShort() {
        return spare.availablePermits() < SPARE_BYTES || headerSpare.availablePermits() < HEADER_SPARE_BYTES;
    }

    private static Block fromNetty(int bytes, Semaphore room) {
        try {
            ByteBuf buffer = Unpooled.directBuffer(Math.max(1, bytes));
            return new Loan(RawMemory.addressOf(buffer.nioBuffer(0, bytes)), () -> {
                buffer.release();
                room.release(bytes);
            });
        } catch (RuntimeException | Error e) {
            room.release(bytes);
            throw e;
        }
    }
}
