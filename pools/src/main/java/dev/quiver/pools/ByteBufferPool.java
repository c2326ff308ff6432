package dev.quiver.pools;

import dev.quiver.PoolStatistics;
import dev.quiver.SettingsException;
import dev.quiver.internal.Fill;
import dev.quiver.internal.Settings;
import dev.quiver.internal.os.UnsafeAccess;
import dev.quiver.internal.pool.ListedPool;
import dev.quiver.pools.internal.direct.BufferExtent;
import dev.quiver.pools.internal.direct.DirectProvider;
import dev.quiver.pools.internal.heap.slab.Chunk;
import dev.quiver.spi.Pool;

/**
 * The Direct allocator as a pool of {@code ByteBuffer}s. It is thread-safe, and needs neither Arrow nor a JVM flag.
 *
 * <pre>{@code
 * try (PooledBuffer pooled = pool.acquire(4096)) {
 *     channel.read(pooled.buffer());
 * }
 * }</pre>
 */
public final class ByteBufferPool implements AutoCloseable {
    private final Pool pool;
    private final Fill fill;

    private ByteBufferPool(Settings settings) {
        DirectProvider direct = new DirectProvider();
        settings.reportUnused(direct.name());
        pool = ListedPool.of(direct.create(settings), settings).keep();
        fill = settings.fill();
    }

    /** A pool that obeys the {@code quiver.*} properties and variables. */
    public static ByteBufferPool create() {
        return create("");
    }

    /**
     * A pool whose settings, such as {@code limit=1g:idle=30s}, override those.
     *
     * @throws SettingsException for a bad value or a misspelt key, or where the JVM denies access to native memory
     */
    public static ByteBufferPool create(String settings) {
        String whyNot = UnsafeAccess.whyUnavailable();
        if (whyNot != null) {
            throw new SettingsException(whyNot);
        }
        return new ByteBufferPool(
                Settings.fromEnvironment().withSpec("Direct:" + settings).check());
    }

    /**
     * A buffer of exactly that capacity, 64-byte aligned. It holds what its last user left, unless {@code fill} is set.
     *
     * @throws dev.quiver.spi.PoolExhaustedException at the limit; the pool stays usable
     */
    public PooledBuffer acquire(int bytes) {
        if (bytes > BufferExtent.LARGEST_BYTES) {
            throw new IllegalArgumentException(
                    "A pooled buffer has at most " + BufferExtent.LARGEST_BYTES + " bytes, not " + bytes + ".");
        }
        Chunk chunk = (Chunk) pool.allocate(bytes);
        try {
            fill.afterAllocate(chunk.address(), bytes);
            return new PooledBuffer(this, chunk, ((BufferExtent) chunk.span.extent()).slice(chunk.address(), bytes));
        } catch (VirtualMachineError e) {
            chunk.release();
            throw e;
        }
    }

    /**
     * Takes a buffer back, on any thread. Neither it nor any view of it may be used afterwards.
     *
     * @throws IllegalArgumentException if it came from another pool
     * @throws IllegalStateException if it was released before
     */
    public void release(PooledBuffer buffer) {
        if (buffer.pool != this) {
            throw new IllegalArgumentException("This buffer came from another pool. Release it there.");
        }
        buffer.retire();
        try {
            fill.beforeRelease(buffer.block.address(), buffer.revoke());
        } finally {
            buffer.block.release();
        }
    }

    /** The figures as they are now. */
    public PoolStatistics statistics() {
        return pool.statistics();
    }

    /** Returns idle memory to the system now. */
    public void trim() {
        pool.trim();
    }

    /** Returns idle memory to the system. Buffers that are out stay valid until they are released. */
    @Override
    public void close() {
        pool.close();
    }
}
