package dev.quiver.flight.internal;

import dev.quiver.internal.arrow.FlightInternals;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.ServerMethodDefinition;
import io.grpc.ServerServiceDefinition;
import io.grpc.ServiceDescriptor;
import java.util.List;
import org.apache.arrow.flight.FlightServer;
import org.apache.arrow.memory.BufferAllocator;

/** Puts a {@link BatchMarshaller} wherever Flight has its own. */
public final class Marshallers {
    private Marshallers() {}

    /** Any other marshaller is returned as it is. */
    public static <T> Marshaller<T> of(Marshaller<T> stock, ArrowByteBufAllocator buffers) {
        BufferAllocator bodies = FlightInternals.of(FlightServer.class).allocatorOf(stock);
        return bodies == null ? stock : new BatchMarshaller<>(stock, bodies, buffers);
    }

    public static ServerServiceDefinition ofService(ServerServiceDefinition stock, ArrowByteBufAllocator buffers) {
        List<ServerMethodDefinition<?, ?>> methods = stock.getMethods().stream()
                .<ServerMethodDefinition<?, ?>>map(method -> of(method, buffers))
                .toList();
        ServiceDescriptor.Builder descriptor = ServiceDescriptor.newBuilder(
                        stock.getServiceDescriptor().getName())
                .setSchemaDescriptor(stock.getServiceDescriptor().getSchemaDescriptor());
        methods.forEach(method -> descriptor.addMethod(method.getMethodDescriptor()));
        ServerServiceDefinition.Builder service = ServerServiceDefinition.builder(descriptor.build());
        methods.forEach(service::addMethod);
        return service.build();
    }

    private static <Q, R> ServerMethodDefinition<Q, R> of(
            ServerMethodDefinition<Q, R> method, ArrowByteBufAllocator buffers) {
        return ServerMethodDefinition.create(of(method.getMethodDescriptor(), buffers), method.getServerCallHandler());
    }

    static <Q, R> MethodDescriptor<Q, R> of(MethodDescriptor<Q, R> method, ArrowByteBufAllocator buffers) {
        return method.toBuilder(of(method.getRequestMarshaller(), buffers), of(method.getResponseMarshaller(), buffers))
                .build();
    }
}
