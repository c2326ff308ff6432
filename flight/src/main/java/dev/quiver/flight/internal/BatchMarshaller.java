package dev.quiver.flight.internal;

import dev.quiver.internal.arrow.FlightInternals;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.internal.GrpcUtil;
import io.netty.buffer.ByteBuf;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import org.apache.arrow.flight.FlightServer;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** Stands around Flight's marshaller of batches. It moves the bodies itself, and leaves all other fields to that. */
final class BatchMarshaller<T> implements Marshaller<T> {
    /** What {@link #sendCopied} has made, for gRPC's call of {@link #stream} further down the same stack. */
    private static final ThreadLocal<InputStream> COPIED = new ThreadLocal<>();

    private final FlightInternals flight = FlightInternals.of(FlightServer.class);
    private final Marshaller<T> stock;
    private final BufferAllocator bodies;
    private final ArrowByteBufAllocator buffers;

    BatchMarshaller(Marshaller<T> stock, BufferAllocator bodies, ArrowByteBufAllocator buffers) {
        this.stock = stock;
        this.bodies = bodies;
        this.buffers = buffers;
    }

    @Override
    public InputStream stream(T message) {
        InputStream copied = COPIED.get();
        if (copied != null) {
            COPIED.remove();
            return copied;
        }
        InputStream stream = stock.stream(message);
        ByteBuf bytes = (ByteBuf) flight.bytesToCopy(stream);
        return bytes == null ? stream : new Outgoing(stream, bytes, buffers);
    }

    /** Copies before it sends, so that a full allocator throws here and not inside gRPC, which would only reset the call. */
    void sendCopied(T message, Consumer<T> send) {
        // Flight can make the stream of a message only once.
        InputStream stream = stream(message);
        COPIED.set(stream);
        try {
            if (stream instanceof Outgoing batch) {
                batch.copy();
            }
            send.accept(message);
        } finally {
            if (COPIED.get() != null) {
                COPIED.remove();
                GrpcUtil.closeQuietly(stream);
            }
        }
    }

    @Override
    public T parse(InputStream stream) {
        try {
            Incoming incoming = Incoming.of(stream);
            return incoming == null ? stock.parse(stream) : parse(incoming);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @SuppressWarnings("unchecked")
    private T parse(Incoming incoming) throws IOException {
        byte[] head = incoming.readHead();
        ArrowBuf body = bodies.buffer(incoming.bodyBytes());
        try {
            incoming.readBody(body);
            return (T) flight.withBody(stock.parse(new ByteArrayInputStream(head)), body);
        } catch (Throwable e) {
            body.close();
            throw e;
        }
    }
}
