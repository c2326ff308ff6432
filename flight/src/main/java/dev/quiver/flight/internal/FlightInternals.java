package dev.quiver.flight.internal;

import io.grpc.MethodDescriptor.Marshaller;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.DefaultChannelConfig;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import org.apache.arrow.flight.FlightServer;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** The reflection into Flight 15 to 20 and its Netty. Names derive from a class, so that they follow a relocation. */
final class FlightInternals {
    private static @Nullable FlightInternals found;

    private final Class<?> marshaller;
    private final Field allocator;
    private final Field descriptor;
    private final Field header;
    private final Field metadata;
    private final Constructor<?> received;
    private final Class<?> stream;
    private final Field bytes;
    private final Field zeroCopy;
    private final Field channel;

    private FlightInternals() throws ReflectiveOperationException {
        Class<?> message = load("ArrowMessage");
        marshaller = load("ArrowMessage$ArrowMessageHolderMarshaller");
        allocator = field(marshaller, "allocator");
        descriptor = field(message, "descriptor");
        header = field(message, "message");
        metadata = field(message, "appMetadata");
        received =
                message.getDeclaredConstructor(descriptor.getType(), header.getType(), ArrowBuf.class, ArrowBuf.class);
        received.setAccessible(true);
        stream = load("ArrowMessage$DrainableByteBufInputStream");
        bytes = field(stream, "buf");
        zeroCopy = field(stream, "isZeroCopy");
        channel = field(DefaultChannelConfig.class, "channel");
    }

    /** Throws {@link IllegalStateException} for a Flight that differs. */
    static synchronized FlightInternals get() {
        if (found == null) {
            try {
                found = new FlightInternals();
            } catch (ReflectiveOperationException e) {
                throw unsupported(e);
            }
        }
        return found;
    }

    /** The allocator that Flight's marshaller of batches reads into; null for any other marshaller. */
    @Nullable
    BufferAllocator allocatorOf(Marshaller<?> any) {
        return marshaller.isInstance(any) ? (BufferAllocator) read(allocator, any) : null;
    }

    /** The message with that body in place of none. It takes over the other's metadata. */
    Object withBody(Object message, ArrowBuf body) {
        try {
            return received.newInstance(descriptor.get(message), header.get(message), metadata.get(message), body);
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    /** The bytes of a batch that Flight would copy; null for other messages, and for a sender that chose zero-copy. */
    @Nullable
    ByteBuf bytesToCopy(InputStream any) {
        return stream.isInstance(any) && !(Boolean) read(zeroCopy, any) ? (ByteBuf) read(bytes, any) : null;
    }

    @Nullable
    Channel channelOf(ChannelConfig config) {
        return config instanceof DefaultChannelConfig ? (Channel) read(channel, config) : null;
    }

    private static Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw unsupported(e);
        }
    }

    private static Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(
                FlightServer.class.getPackageName() + "." + name, false, FlightServer.class.getClassLoader());
    }

    private static Field field(Class<?> type, String name) throws NoSuchFieldException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private static IllegalStateException unsupported(ReflectiveOperationException cause) {
        return new IllegalStateException("The fast path needs Flight 15 to 20, and this one differs: " + cause, cause);
    }
}
