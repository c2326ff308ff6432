package dev.quiver.bench.study.common;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A Netty server on a free loopback port. */
public final class LoopbackServer implements AutoCloseable {
    public static final String HOST = "127.0.0.1";

    private final EventLoopGroup loops;
    private final InetSocketAddress address;

    /** @param handlers fills the pipeline of each connection */
    public LoopbackServer(ByteBufAllocator allocator, int threads, Consumer<ChannelPipeline> handlers) {
        loops = new MultiThreadIoEventLoopGroup(
                threads, new DefaultThreadFactory("server", /* daemon= */ true), NioIoHandler.newFactory());
        address = (InetSocketAddress) new ServerBootstrap()
                .group(loops)
                .channel(NioServerSocketChannel.class)
                .childOption(ChannelOption.ALLOCATOR, allocator)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        handlers.accept(channel.pipeline());
                    }
                })
                .bind(HOST, 0)
                .syncUninterruptibly()
                .channel()
                .localAddress();
    }

    public InetSocketAddress address() {
        return address;
    }

    @Override
    public void close() {
        loops.shutdownGracefully(0, 0, TimeUnit.SECONDS).syncUninterruptibly();
    }
}
