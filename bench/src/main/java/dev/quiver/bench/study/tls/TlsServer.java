package dev.quiver.bench.study.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.quiver.bench.study.common.LoopbackServer;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** An HTTPS server on a free loopback port that gives every request the same short answer. */
final class TlsServer implements AutoCloseable {
    private static final byte[] BODY = "Hello from Quiver\n".getBytes(US_ASCII);

    private final LongAdder answered = new LongAdder();
    private final LongAdder clients = new LongAdder();
    private final LoopbackServer server;
    private volatile String protocol = "";
    private volatile @Nullable Throwable failure;

    TlsServer(Certificate certificate, ByteBufAllocator allocator, int threads)
            throws IOException, GeneralSecurityException {
        SslContext tls = SslContextBuilder.forServer(certificate.keyManagers())
                .sslProvider(SslProvider.JDK)
                .build();
        server = new LoopbackServer(
                allocator,
                threads,
                pipeline -> pipeline.addLast(tls.newHandler(allocator), new HttpServerCodec(), new Answerer()));
    }

    String url() {
        return "https://" + LoopbackServer.HOST + ":" + server.address().getPort() + "/";
    }

    /** Answers that have been written to a socket. */
    long answered() {
        return answered.sum();
    }

    /** Connections that have made a request. */
    long clients() {
        return clients.sum();
    }

    /** The TLS version and cipher suite of the latest client. */
    String protocol() {
        return protocol;
    }

    /** Throws what went wrong in the server itself, such as a pool at its limit. */
    void checkHealthy() throws IOException {
        if (failure != null) {
            throw new IOException("The server failed: " + failure);
        }
    }

    @Override
    public void close() {
        server.close();
    }

    private final class Answerer extends SimpleChannelInboundHandler<LastHttpContent> {
        private boolean counted;

        @Override
        protected void channelRead0(ChannelHandlerContext context, LastHttpContent endOfRequest) {
            if (!counted) {
                counted = true;
                var session = context.pipeline().get(SslHandler.class).engine().getSession();
                protocol = session.getProtocol() + " " + session.getCipherSuite();
                clients.increment();
            }
            FullHttpResponse response = new DefaultFullHttpResponse(
                    HttpVersion.HTTP_1_1,
                    HttpResponseStatus.OK,
                    context.alloc().directBuffer(BODY.length).writeBytes(BODY));
            HttpUtil.setContentLength(response, BODY.length);
            context.writeAndFlush(response).addListener(written -> {
                if (written.isSuccess()) {
                    answered.increment();
                } else {
                    exceptionCaught(context, written.cause());
                }
            });
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // Nothing is left to do for a connection that will not close.
        public void exceptionCaught(ChannelHandlerContext context, Throwable thrown) {
            Throwable cause = thrown instanceof DecoderException ? thrown.getCause() : thrown;
            // An I/O error is a client that hung up.
            if (!(cause instanceof IOException)) {
                failure = cause;
            }
            context.close();
        }
    }
}
