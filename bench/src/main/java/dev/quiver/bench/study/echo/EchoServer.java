package dev.quiver.bench.study.echo;

import dev.quiver.bench.report.Text;
import dev.quiver.bench.study.common.LoopbackServer;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import java.net.SocketAddress;

/** Gathers each message, which has its length before it, and sends it back whole. */
final class EchoServer implements AutoCloseable {
    private final LoopbackServer server;
    private volatile String failure = "it closed the connection";

    EchoServer(ByteBufAllocator allocator, int threads) {
        server = new LoopbackServer(
                allocator,
                threads,
                pipeline -> pipeline.addLast(
                        new LengthFieldBasedFrameDecoder(Integer.MAX_VALUE, 0, Integer.BYTES), new Echo()));
    }

    SocketAddress address() {
        return server.address();
    }

    /** Why it ended a connection, such as a pool at its limit. */
    String failure() {
        return failure;
    }

    @Override
    public void close() {
        server.close();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The client notices a connection that has failed.
    private final class Echo extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            context.writeAndFlush(message, context.voidPromise());
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            failure = Text.firstLine(cause);
            context.close();
        }
    }
}
