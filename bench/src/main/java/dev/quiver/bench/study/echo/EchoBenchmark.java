package dev.quiver.bench.study.echo;

import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.WallRate;
import dev.quiver.bench.study.buffers.BufferSource;
import dev.quiver.pools.netty.PoolByteBufAllocator;
import io.netty.buffer.AdaptiveByteBufAllocator;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import java.io.EOFException;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;

/** Each thread is a client that sends a message on each of its connections and then awaits the echoes, in buffers of its own that no allocator touches. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
// With these Netty neither zeroes its memory nor samples for leaks.
@Fork(
        value = 3,
        jvmArgsAppend = {EchoBenchmark.NO_ZEROING, EchoBenchmark.NO_LEAK_DETECTION})
@Warmup(iterations = 2, time = 2)
@Measurement(iterations = 3, time = 1)
public class EchoBenchmark {
    static final String ADAPTIVE = "AdaptiveByteBufAllocator";
    static final String NO_ZEROING = "-Dio.netty.tryReflectionSetAccessible=true";
    static final String NO_LEAK_DETECTION = "-Dio.netty.leakDetection.level=disabled";

    private static final int MOST_CONNECTIONS = 64;
    private static final int IN_FLIGHT_BYTES = 8 << 20;

    @Param({BufferSource.NETTY, ADAPTIVE, Contender.ARENA})
    String allocator;

    @Param({"1024", "16777216"})
    int messageBytes;

    private ByteBufAllocator buffers;
    private EchoServer server;

    /** Its connections take turns with one pair of buffers. */
    @State(Scope.Thread)
    public static class Client {
        private final List<SocketChannel> channels = new ArrayList<>();
        private ByteBuffer sent;
        private ByteBuffer echoed;
        private long turn;

        @Setup
        public void connect(EchoBenchmark shared) throws IOException {
            sent = ByteBuffer.allocateDirect(shared.messageBytes);
            echoed = ByteBuffer.allocateDirect(shared.messageBytes);
            for (SplittableRandom random = new SplittableRandom(1); sent.remaining() >= Long.BYTES; ) {
                sent.putLong(random.nextLong());
            }
            sent.putInt(0, sent.capacity() - Integer.BYTES);
            while (channels.size() < connections(shared.messageBytes)) {
                channels.add(
                        SocketChannel.open(shared.server.address()).setOption(StandardSocketOptions.TCP_NODELAY, true));
            }
        }

        @TearDown(Level.Iteration)
        public void compareTheLastEcho() throws IOException {
            if (turn > 0 && !sent.clear().equals(echoed.clear())) {
                throw new IOException("An echo differs from its message.");
            }
        }

        @TearDown
        public void close() throws IOException {
            for (SocketChannel channel : channels) {
                channel.close();
            }
        }
    }

    @Setup
    public void start(BenchmarkParams params) {
        buffers = allocator.equalsIgnoreCase(BufferSource.NETTY)
                ? PooledByteBufAllocator.DEFAULT
                : allocator.equalsIgnoreCase(ADAPTIVE)
                        ? new AdaptiveByteBufAllocator()
                        : PoolByteBufAllocator.create(allocator);
        server = new EchoServer(
                buffers,
                Math.max(1, Math.min(params.getThreads(), Runtime.getRuntime().availableProcessors() / 2)));
    }

    /** With one small message in flight, the time would be that of waking a thread. */
    static int connections(long messageBytes) {
        return (int) Math.max(1, Math.min(MOST_CONNECTIONS, IN_FLIGHT_BYTES / messageBytes));
    }

    @Benchmark
    public void echo(Client client, WallRate rate) throws IOException {
        client.sent.clear().putLong(messageBytes - Long.BYTES, ++client.turn);
        try {
            for (SocketChannel channel : client.channels) {
                for (client.sent.clear(); client.sent.hasRemaining(); ) {
                    channel.write(client.sent);
                }
            }
            for (SocketChannel channel : client.channels) {
                awaitEcho(client, channel);
            }
        } catch (IOException e) {
            throw new IOException("The server failed: " + server.failure(), e);
        }
        rate.add(client.channels.size());
    }

    private void awaitEcho(Client client, SocketChannel channel) throws IOException {
        for (client.echoed.clear(); client.echoed.hasRemaining(); ) {
            if (channel.read(client.echoed) < 0) {
                throw new EOFException();
            }
        }
        if (client.echoed.getLong(messageBytes - Long.BYTES) != client.turn) {
            throw new IllegalStateException("An echo is of another message.");
        }
    }

    @TearDown
    public void stop() {
        server.close();
        if (buffers instanceof PoolByteBufAllocator pool) {
            pool.close();
        }
    }
}
