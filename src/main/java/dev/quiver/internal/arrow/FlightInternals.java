package dev.quiver.internal.arrow;

import static dev.quiver.internal.arrow.Members.field;
import static dev.quiver.internal.arrow.Members.read;
import static dev.quiver.internal.arrow.Members.unsupported;

import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Flight's messages and their marshaller. It names no class of Flight, gRPC or Netty, which the core does not have. */
public final class FlightInternals {
    private static final ClassValue<FlightInternals> FOUND = new ClassValue<>() {
        @Override
        protected FlightInternals computeValue(Class<?> flight) {
            try {
                return new FlightInternals(flight);
            } catch (ReflectiveOperationException e) {
                throw unsupported(e);
            }
        }
    };

    private final Class<?> marshaller;
    private final Field allocator;
    private final Field descriptor;
    private final Field header;
    private final Field metadata;
    private final Constructor<?> received;
    private final Class<?> stream;
    private final Field bytes;
    private final Field zeroCopy;

    private FlightInternals(Class<?> flight) throws ReflectiveOperationException {
        Class<?> message = load(flight, "ArrowMessage");
        marshaller = load(flight, "ArrowMessage$ArrowMessageHolderMarshaller");
        allocator = field(marshaller, "allocator");
        descriptor = field(message, "descriptor");
        header = field(message, "message");
        metadata = field(message, "appMetadata");
        received =
                message.getDeclaredConstructor(descriptor.getType(), header.getType(), ArrowBuf.class, ArrowBuf.class);
        received.setAccessible(true);
        stream = load(flight, "ArrowMessage$DrainableByteBufInputStream");
        bytes = field(stream, "buf");
        zeroCopy = field(stream, "isZeroCopy");
    }

    /** Of the Flight whose top package holds that class. */
    public static FlightInternals of(Class<?> flight) {
        return FOUND.get(flight);
    }

    /** The allocator that Flight's marshaller of batches reads into; null for any other marshaller. */
    public @Nullable BufferAllocator allocatorOf(Object any) {
        return marshaller.isInstance(any) ? (BufferAllocator) read(allocator, any) : null;
    }

    /** The message with that body in place of none. It takes over the other's metadata. */
    public Object withBody(Object message, ArrowBuf body) {
        try {
            return received.newInstance(descriptor.get(message), header.get(message), metadata.get(message), body);
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    /** The {@code ByteBuf} of a batch that Flight would copy; null for other messages, and if the sender chose zero-copy. */
    public @Nullable Object bytesToCopy(InputStream any) {
        return stream.isInstance(any) && !(Boolean) read(zeroCopy, any) ? read(bytes, any) : null;
    }

    private static Class<?> load(Class<?> flight, String name) throws ClassNotFoundException {
        return Class.forName(flight.getPackageName() + "." + name, false, flight.getClassLoader());
    }
}
