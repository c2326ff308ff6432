package dev.quiver.pools;

import dev.quiver.PoolStatistics;
import dev.quiver.SettingsException;
import dev.quiver.internal.PlainPool;
import dev.quiver.pools.internal.direct.BufferExtent;
import dev.quiver.spi.Block;

/**
 * Any pool as a source of direct {@code ByteBuffer}s. It is thread-safe, and needs neither Arrow nor a JVM flag.
 *
 * <p>A buffer throws once it is released, but a slice or duplicate of it does not, and may reach another's bytes. Unlike
 * the JDK's, such a view can also crash the JVM once the pool has freed the memory. {@code Arena} keeps its addresses readable, so under it only a write can.
 *
 * <pre>{@code
 * try (PooledBuffer pooled = pool.acquire(4096)) {
 *     channel.read(pooled.buffer());
 * }
 * }</pre>
 */
public final class ByteBufferPool implements AutoCloseable {
    private final PlainPool pool;

    private ByteBufferPool(PlainPool pool) {
        this.pool = pool;
    }

    /** A Direct pool that obeys the {@code quiver.*} properties and variables. */
    public static ByteBufferPool create() {
        return create("");
    }

    /**
     * The pool of that name, with settings that override those: {@code Arena:limit=1g}. Settings alone, such as {@code
     * limit=1g:idle=30s}, mean Direct.
     *
     * @throws SettingsException for an unknown name, a bad value or a misspelt key, or where the JVM denies access to native memory
     */
    public static ByteBufferPool create(String spec) {
        return new ByteBufferPool(PlainPool.open(spec, "Direct"));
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
        Block block = pool.allocate(bytes);
        try {
            return new PooledBuffer(this, block, pool.views().of(block.address(), bytes));
        } catch (VirtualMachineError e) {
            block.release();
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
        buffer.block.release();
        pool.released();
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
