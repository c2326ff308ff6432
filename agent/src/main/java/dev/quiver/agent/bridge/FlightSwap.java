package dev.quiver.agent.bridge;

import dev.quiver.agent.FastHook;
import dev.quiver.agent.Swap;
import dev.quiver.flight.internal.ArrowByteBufAllocator;
import dev.quiver.flight.internal.Marshallers;
import dev.quiver.flight.internal.Transport;
import dev.quiver.internal.Allocators;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.DefaultChannelConfig;
import java.util.List;
import org.apache.arrow.flight.FlightServer;
import org.apache.arrow.memory.RootAllocator;

/** Gives Flight's servers and clients what {@code FastFlight} would. */
public final class FlightSwap implements Swap {
    /** A root of its own, never closed: gRPC holds buffers for longer than the program's allocators live. */
    private final ArrowByteBufAllocator buffers =
            new ArrowByteBufAllocator(new RootAllocator().newChildAllocator(Allocators.NETWORK, 0, Long.MAX_VALUE));

    @Override
    public List<Class<?>> classesToOpen() {
        return List.of(FlightServer.class, DefaultChannelConfig.class);
    }

    @Override
    public void check() {
        Transport.check();
    }

    @Override
    public Object swap(FastHook hook, Object value) {
        return switch (hook) {
            case SERVER -> Transport.configure((NettyServerBuilder) value, buffers);
            case CLIENT -> Transport.configure((NettyChannelBuilder) value, buffers);
            default -> Marshallers.of((Marshaller<?>) value, buffers);
        };
    }
}
