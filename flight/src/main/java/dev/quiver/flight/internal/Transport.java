package dev.quiver.flight.internal;

import io.grpc.Attributes;
import io.grpc.ServerTransportFilter;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.WriteBufferWaterMark;
import org.apache.arrow.memory.BufferAllocator;

/**
 * gRPC's defaults suit small messages. These settings suit batches. They leave the flow-control windows alone, which
 * bound the memory of each stream.
 */
public final class Transport {
    /** Marks the connections of a server that has been set up here. */
    static final Attributes.Key<ByteBufAllocator> BUFFERS = Attributes.Key.create("quiver-buffers");

    /** Netty gives the socket no more than its high mark at a time, which is 64 KiB by default. */
    private static final WriteBufferWaterMark WRITES = new WriteBufferWaterMark(1 << 20, 2 << 20);

    private final ArrowByteBufAllocator buffers;
    private final Reads reads = new Reads();

    /** Throws for a Netty that this code does not know. */
    public Transport(BufferAllocator network) {
        buffers = new ArrowByteBufAllocator(new NetworkPool(network));
    }

    public ByteBufAllocator buffers() {
        return buffers;
    }

    @SuppressWarnings("deprecation") // Netty 4.1 has only the old name of the option.
    public NettyServerBuilder configure(NettyServerBuilder server) {
        return server.withChildOption(ChannelOption.ALLOCATOR, buffers)
                .withChildOption(ChannelOption.RCVBUF_ALLOCATOR, reads)
                .withChildOption(ChannelOption.WRITE_BUFFER_WATER_MARK, WRITES)
                .addTransportFilter(new ServerTransportFilter() {
                    @Override
                    public Attributes transportReady(Attributes attributes) {
                        return attributes.toBuilder().set(BUFFERS, buffers).build();
                    }
                });
    }

    @SuppressWarnings("deprecation")
    public NettyChannelBuilder configure(NettyChannelBuilder channel) {
        return channel.withOption(ChannelOption.ALLOCATOR, buffers)
                .withOption(ChannelOption.RCVBUF_ALLOCATOR, reads)
                .withOption(ChannelOption.WRITE_BUFFER_WATER_MARK, WRITES);
    }
}
