package dev.quiver.pools;

import dev.quiver.internal.os.DirectViews;
import dev.quiver.spi.Block;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/** One loan from a {@link ByteBufferPool}. Each loan is a new object, so a stale one can never free its successor. */
public final class PooledBuffer implements AutoCloseable {
    private static final VarHandle RELEASED = releasedField();

    final ByteBufferPool pool;
    final Block block;
    private final ByteBuffer buffer;
    private volatile boolean released;

    PooledBuffer(ByteBufferPool pool, Block block, ByteBuffer buffer) {
        this.pool = pool;
        this.block = block;
        this.buffer = buffer;
    }

    /**
     * The direct buffer, the same object on each call.
     *
     * @throws IllegalStateException after the release
     */
    public ByteBuffer buffer() {
        if (released) {
            throw alreadyReleased();
        }
        return buffer;
    }

    /** Releases the buffer to its pool; a second call throws {@link IllegalStateException}. */
    @Override
    public void close() {
        pool.release(this);
    }

    /** Ends the loan, once. A reference that was kept by mistake then throws instead of reading someone else's bytes. */
    void retire() {
        if (!RELEASED.compareAndSet(this, false, true)) {
            throw alreadyReleased();
        }
        DirectViews.revoke(buffer);
    }

    private static IllegalStateException alreadyReleased() {
        return new IllegalStateException("This buffer has been released already.");
    }

    private static VarHandle releasedField() {
        try {
            return MethodHandles.lookup().findVarHandle(PooledBuffer.class, "released", boolean.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
