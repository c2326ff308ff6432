package dev.quiver.pools.netty;

import dev.quiver.PoolStatistics;
import dev.quiver.internal.PlainPool;
import dev.quiver.internal.os.DirectViews;
import dev.quiver.spi.Block;
import dev.quiver.spi.Hint;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolExhaustedException;
import io.netty.buffer.AbstractByteBuf;
import io.netty.buffer.AbstractByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.util.internal.OutOfDirectMemoryError;
import java.lang.reflect.Constructor;
import java.lang.reflect.InaccessibleObjectException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Any pool as the source of Netty's direct buffers. Heap buffers are Netty's own. At the limit it throws Netty's {@link
 * OutOfDirectMemoryError}, and stays usable.
 *
 * <p>A released buffer throws, as Netty's do. An NIO view that is kept past the release may reach another's bytes. As with Netty's unpooled buffers, it can crash the JVM once the pool has freed the memory. {@code Arena} keeps its addresses readable, so under it only a write can.
 *
 * <pre>{@code
 * bootstrap.childOption(ChannelOption.ALLOCATOR, PoolByteBufAllocator.create("Arena:limit=1g"));
 * }</pre>
 */
public class PoolByteBufAllocator extends AbstractByteBufAllocator implements AutoCloseable {
    /** Below this a copy costs less than a range of addresses to grow in. */
    private static final int LEAST_GROWING_BYTES = 64 << 10;

    private final Pool pool;
    private final @Nullable PlainPool plain;
    private final DirectViews views;

    /** On a pool that the subclass has made, to which no setting applies. */
    protected PoolByteBufAllocator(Pool pool) {
        super(/* preferDirect= */ true);
        this.pool = pool;
        plain = pool instanceof PlainPool opened ? opened : null;
        views = plain == null ? new DirectViews() : plain.views();
    }

    /**
     * The pool of that name, with settings that override the {@code quiver.*} properties and variables: {@code Arena:limit=1g}.
     * Settings alone mean Arena.
     *
     * @throws dev.quiver.SettingsException for an unknown name, a bad value or a misspelt key
     */
    public static PoolByteBufAllocator create(String spec) {
        return new PoolByteBufAllocator(PlainPool.open(spec, "Arena"));
    }

    /** The figures as they are now. */
    public final PoolStatistics statistics() {
        return pool.statistics();
    }

    /** Returns idle memory to the system now. */
    public final void trim() {
        pool.trim();
    }

    /** Returns idle memory to the system. Buffers that are out stay valid until they are released. */
    @Override
    public final void close() {
        pool.close();
    }

    /** True. Otherwise Netty would go around the allocator to caches of its own. */
    @Override
    public final boolean isDirectBufferPooled() {
        return true;
    }

    @Override
    protected final ByteBuf newDirectBuffer(int bytes, int mostBytes) {
        return toLeakAwareBuffer(wrap(allocate(bytes, /* growing= */ false), bytes, mostBytes));
    }

    @Override
    protected final ByteBuf newHeapBuffer(int bytes, int mostBytes) {
        return PooledByteBufAllocator.DEFAULT.heapBuffer(bytes, mostBytes);
    }

    /** An empty buffer that owns the block from now on, also if this call fails. */
    protected final AbstractByteBuf wrap(Block block, int bytes, int mostBytes) {
        try {
            return new BlockByteBuf(this, block, bytes, mostBytes);
        } catch (RuntimeException | Error e) {
            release(block);
            throw e;
        }
    }

    final Block allocate(int bytes, boolean growing) {
        try {
            return growing && bytes >= LEAST_GROWING_BYTES && grows()
                    ? pool.allocate(bytes, Hint.GROWING_SPARSE)
                    : pool.allocate(bytes);
        } catch (PoolExhaustedException e) {
            throw nettysError(e);
        }
    }

    final boolean grows() {
        return plain != null && plain.grows();
    }

    final ByteBuffer view(Block block, int bytes) {
        return views.of(block.address(), bytes);
    }

    final void release(Block block) {
        block.release();
        if (plain != null) {
            plain.released();
        }
    }

    /** Netty keeps the constructor to itself. On the module path it is out of reach, and the error is its superclass. */
    private static OutOfMemoryError nettysError(PoolExhaustedException cause) {
        OutOfMemoryError error;
        try {
            Constructor<OutOfDirectMemoryError> constructor =
                    OutOfDirectMemoryError.class.getDeclaredConstructor(String.class);
            constructor.setAccessible(true);
            error = constructor.newInstance(cause.getMessage());
        } catch (ReflectiveOperationException | InaccessibleObjectException e) {
            error = new OutOfMemoryError(cause.getMessage());
        }
        error.initCause(cause);
        return error;
    }
}
