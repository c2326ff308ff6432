package dev.quiver.flight.internal;

import dev.quiver.internal.arrow.FlightInternals;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.MethodDescriptor;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.ChannelOption;
import io.netty.channel.WriteBufferWaterMark;
import org.apache.arrow.flight.FlightServer;

/** gRPC's defaults suit small messages. These settings suit batches. */
public final class Transport {
    /** Netty gives the socket no more than its high mark at a time, which is 64 KiB by default. */
    private static final WriteBufferWaterMark WRITES = new WriteBufferWaterMark(1 << 20, 2 << 20);

    /** gRPC starts at 1 MiB, and goes on tuning from here. */
    private static final int WINDOW_BYTES = 4 << 20;

    /** A client is ready while it has queued less. At gRPC's 32 KiB, the socket idles while the next batch is copied. */
    private static final int QUEUED_BYTES = 4 << 20;

    private Transport() {}

    /** Throws {@link IllegalStateException} for a Flight that this code does not know. */
    public static void check() {
        FlightInternals.of(FlightServer.class);
        Reads.check();
    }

    @SuppressWarnings("deprecation") // Netty 4.1 has only the old name of the option.
    public static NettyServerBuilder configure(NettyServerBuilder server, ArrowByteBufAllocator buffers) {
        return server.withChildOption(ChannelOption.ALLOCATOR, buffers)
                .withChildOption(ChannelOption.RCVBUF_ALLOCATOR, new Reads())
                .withChildOption(ChannelOption.WRITE_BUFFER_WATER_MARK, WRITES)
                .initialFlowControlWindow(WINDOW_BYTES)
                .intercept(new Refusals());
    }

    @SuppressWarnings("deprecation")
    public static NettyChannelBuilder configure(NettyChannelBuilder channel, ArrowByteBufAllocator buffers) {
        return channel.withOption(ChannelOption.ALLOCATOR, buffers)
                .withOption(ChannelOption.RCVBUF_ALLOCATOR, new Reads())
                .withOption(ChannelOption.WRITE_BUFFER_WATER_MARK, WRITES)
                .initialFlowControlWindow(WINDOW_BYTES)
                .intercept(new Calls(buffers));
    }

    private record Calls(ArrowByteBufAllocator buffers) implements ClientInterceptor {
        @Override
        public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
            MethodDescriptor<Q, R> fast = Marshallers.of(method, buffers);
            return next.newCall(
                    fast, fast.getRequestMarshaller() instanceof BatchMarshaller ? queuing(options) : options);
        }

        private static CallOptions queuing(CallOptions options) {
            try {
                return options.getOnReadyThreshold() == null ? options.withOnReadyThreshold(QUEUED_BYTES) : options;
            } catch (NoSuchMethodError e) {
                // The gRPC of the oldest Flight has a fixed threshold.
                return options;
            }
        }
    }
}
