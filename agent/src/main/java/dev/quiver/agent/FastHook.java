package dev.quiver.agent;

import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** What the patches of the fast paths call, with the patched class and a value, as others call a {@link Hook}. */
public enum FastHook implements BiFunction<Class<?>, Object, @Nullable Object> {
    /** Given the allocator and the buffer, does the work of {@code doCompress}. */
    COMPRESS(FastPath.LZ4, "compression.Lz4CompressionCodec"),
    DECOMPRESS(FastPath.LZ4, "compression.Lz4CompressionCodec"),
    /** Given the codec that {@code VectorLoader} has made for a batch. */
    LOADERS_CODEC(FastPath.LZ4, "vector.VectorLoader"),
    /** Without the fast path: Arrow is about to use Commons Compress. */
    SLOW_LZ4(FastPath.LZ4, "compression.Lz4CompressionCodec"),
    READ_CHANNEL(FastPath.STREAMS, "vector.ipc.ReadChannel"),
    WRITE_CHANNEL(FastPath.STREAMS, "vector.ipc.WriteChannel"),
    MARSHALLER(FastPath.FLIGHT, "flight.ArrowMessage"),
    /** Given gRPC's new builder. */
    SERVER(FastPath.FLIGHT, "flight.FlightServer$Builder"),
    /** Likewise. Arrow 18 moved that code. */
    CLIENT(FastPath.FLIGHT, "flight.FlightClient$Builder", "flight.grpc.NettyClientBuilder");

    final FastPath path;

    /** The classes that may hold its place, below Arrow's package. */
    @SuppressWarnings("ImmutableEnumChecker")
    final List<String> sites;

    FastHook(FastPath path, String... sites) {
        this.path = path;
        this.sites = List.of(sites);
    }

    /** The package that stands for {@code org.apache.arrow}, if the class is one of the sites. */
    @Nullable
    String arrowPackage(String className) {
        for (String site : sites) {
            int end = className.length() - site.length() - 1;
            if (end > 0 && className.endsWith(site) && className.charAt(end) == '.') {
                return className.substring(0, end);
            }
        }
        return null;
    }

    @Override
    public @Nullable Object apply(Class<?> site, Object value) {
        if (this == SLOW_LZ4) {
            Console.once("this program takes Arrow's slow path for LZ4, through Commons Compress. -Dquiver.fast=lz4"
                    + " replaces it, with the same values.");
            return value;
        }
        Swap swap = Swaps.at(site);
        if (swap != null) {
            return swap.swap(this, value);
        }
        return this == COMPRESS || this == DECOMPRESS ? null : value;
    }
}
