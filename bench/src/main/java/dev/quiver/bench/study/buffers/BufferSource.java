package dev.quiver.bench.study.buffers;

import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.internal.settings.Allocators;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;

/**
 * Lends direct buffers, on any thread. A loan is whatever the source hands out, so that no wrapper is measured with it.
 *
 * @param <L> a loan
 */
public interface BufferSource<L> extends AutoCloseable {
    /** {@code ByteBuffer.allocateDirect}, freed explicitly. */
    String FRESH = "allocateDirect";

    /** {@link dev.quiver.pools.ByteBufferPool}, perhaps with settings. */
    String POOL = "ByteBufferPool";

    /** Netty's own pool, with no Arrow above it. */
    String NETTY = "PooledByteBufAllocator";

    /** The sources that are not Arrow allocators. */
    List<String> NAMES = List.of(FRESH, POOL, NETTY);

    /**
     * The sources that the user named, or else the defaults.
     *
     * @param others further names, which the caller handles itself and which have no settings
     */
    static List<String> chosen(Request request, List<String> defaults, String... others) {
        List<String> names = Stream.concat(Stream.of(others), NAMES.stream()).toList();
        List<String> chosen = request.allocators(defaults, names);
        for (String name : chosen) {
            Contender contender = Contender.of(name);
            String base = contender.base();
            if (!contender.settings().isEmpty() && names.contains(base) && !base.equals(POOL)) {
                throw new BadInputException(base + " takes no settings. Leave out '" + contender.settings() + "'.");
            }
        }
        return chosen;
    }

    /** Opens one of {@link #NAMES}, or any of the Arrow allocators. */
    static BufferSource<?> open(String name) {
        Contender contender = Contender.of(name);
        if (contender.base().equalsIgnoreCase(POOL)) {
            return new Sources.Pooled(contender.settings());
        }
        if (name.equalsIgnoreCase(FRESH)) {
            return new Sources.Fresh();
        }
        return name.equalsIgnoreCase(NETTY) ? new Sources.Netty() : new Sources.Arrow(contender.open());
    }

    /** The same, but a pool is reached through {@code ByteBufferPool}, with no Arrow above it. */
    static BufferSource<?> openPlain(String name) {
        return Allocators.provider(Contender.of(name).base()) == null ? open(name) : new Sources.Pooled(name);
    }

    L acquire(int bytes);

    /** The loan's first bytes, from position 0. */
    ByteBuffer view(L loan, int bytes);

    void release(L loan);

    @Override
    default void close() {}
}
