package dev.quiver.agent.bridge;

import static java.util.Objects.requireNonNull;

import dev.quiver.agent.jvm.Handlers;
import dev.quiver.agent.patch.Site;
import dev.quiver.flight.internal.Batches;
import dev.quiver.flight.internal.Transport;
import dev.quiver.internal.settings.Allocators;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.internal.MessageFramer;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.DefaultChannelConfig;
import java.util.List;
import org.apache.arrow.flight.FlightServer;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;

/** Gives Flight's servers and clients what {@code FastFlight} would. */
public final class FlightHandlers implements Handlers {
    private @Nullable Batches batches;
    private @Nullable Transport transport;

    @Override
    public List<Class<?>> classesToOpen() {
        return List.of(FlightServer.class, DefaultChannelConfig.class, MessageFramer.class, NettyServerBuilder.class);
    }

    /** The root is never closed, as gRPC holds buffers for longer than the program's allocators live. It rounds nothing. */
    @Override
    public void prepare() {
        batches = new Batches();
        transport = new Transport(new RootAllocator(AllocationListener.NOOP, Long.MAX_VALUE, bytes -> bytes)
                .newChildAllocator(Allocators.NETWORK, 0, Long.MAX_VALUE));
    }

    @Override
    public Object handle(Site site, Object made, Object unused) {
        return switch (site) {
            case SERVICE -> requireNonNull(batches).serve((ServerServiceDefinition) made);
            case CHANNEL ->
                ClientInterceptors.intercept(
                        (Channel) made, requireNonNull(batches).calls());
            case SERVER_BUILDER -> requireNonNull(transport).configure((NettyServerBuilder) made);
            default -> requireNonNull(transport).configure((NettyChannelBuilder) made);
        };
    }
}
