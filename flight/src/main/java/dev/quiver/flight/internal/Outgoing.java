package dev.quiver.flight.internal;

import io.grpc.Drainable;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.CompositeByteBuf;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.arrow.flight.grpc.AddWritableBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A batch on its way to gRPC, which gets one copy of it, so that the sender may rewrite its vectors at once. The copy is
 * not made before it is needed, because gRPC drops the stream of a cancelled call without closing it.
 */
final class Outgoing extends FilterInputStream implements Drainable {
    /** A power of two, which Arrow does not round up, and a size that every allocator reuses. */
    private static final int PIECE_BYTES = 1 << 20;

    private final ByteBuf message;
    private final ArrowByteBufAllocator buffers;
    private @Nullable ByteBuf copy;
    private boolean closed;

    /** Owns Flight's stream, which owns the message. */
    Outgoing(InputStream flights, ByteBuf message, ArrowByteBufAllocator buffers) {
        super(flights);
        this.message = message;
        this.buffers = buffers;
    }

    /** Throws Arrow's {@code OutOfMemoryException}, and then holds nothing. */
    ByteBuf copy() {
        if (copy == null) {
            CompositeByteBuf pieces = buffers.compositeDirectBuffer(Integer.MAX_VALUE);
            try {
                for (int at = message.readerIndex(); at < message.writerIndex(); ) {
                    int count = Math.min(PIECE_BYTES, message.writerIndex() - at);
                    pieces.addComponent(true, buffers.batchBuffer(count).writeBytes(message, at, count));
                    at += count;
                }
            } catch (RuntimeException | Error e) {
                pieces.release();
                throw e;
            }
            copy = pieces;
        }
        return copy;
    }

    @Override
    public int drainTo(OutputStream target) throws IOException {
        ByteBuf bytes = copy();
        int count = bytes.readableBytes();
        AddWritableBuffer.add(bytes, target, /* tryZeroCopy= */ true);
        return count;
    }

    @Override
    public void close() throws IOException {
        if (!closed) {
            closed = true;
            if (copy != null) {
                copy.release();
            }
            super.close();
        }
    }
}
