package dev.quiver.pools.internal.netty;

import dev.quiver.SettingsException;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolProvider;
import dev.quiver.spi.PoolSettings;
import java.util.Optional;
import java.util.Set;

/** One of Netty's allocators as a pool. It names no Netty class, so that it loads where Netty is absent. */
public abstract class NettyProvider implements PoolProvider {
    /** Netty's {@code PooledByteBufAllocator}. */
    public static final class Pooled extends NettyProvider {
        @Override
        public String name() {
            return "NettyPooled";
        }

        @Override
        public Set<String> settings() {
            return Set.of("limit", "chunk", "alignment");
        }

        @Override
        Pool open(PoolSettings settings) {
            return NettyPool.pooled(name(), settings);
        }
    }

    /** Netty's {@code AdaptiveByteBufAllocator}. */
    public static final class Adaptive extends NettyProvider {
        @Override
        public String name() {
            return "NettyAdaptive";
        }

        @Override
        public Set<String> settings() {
            return Set.of("limit", "alignment");
        }

        @Override
        Pool open(PoolSettings settings) {
            return NettyPool.adaptive(name(), settings);
        }
    }

    abstract Pool open(PoolSettings settings);

    @Override
    public Set<Trait> traits() {
        return Set.of(Trait.DIRECT_BUFFERS, Trait.REFERENCE);
    }

    @Override
    public Optional<String> needs() {
        return Optional.of("netty-buffer 4.2");
    }

    @Override
    public void check(PoolSettings settings) {
        Tuning.of(settings);
    }

    @Override
    public Pool create(PoolSettings settings) {
        try {
            return open(settings);
        } catch (NoClassDefFoundError | NoSuchMethodError e) {
            throw new SettingsException(
                    "The allocator " + name() + " needs a recent io.netty:netty-buffer on the class path ("
                            + e.getMessage() + " is missing). Add it, or choose Arena, which needs no Netty.");
        }
    }
}
