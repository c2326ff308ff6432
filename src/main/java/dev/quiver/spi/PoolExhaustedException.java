package dev.quiver.spi;

import org.jspecify.annotations.Nullable;

/** A pool has no memory to give. Arrow's users see it as Arrow's {@code OutOfMemoryException}. */
public final class PoolExhaustedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The message gives the figures. */
    public PoolExhaustedException(String message) {
        super(message);
    }

    /** For a refusal by the system. */
    public PoolExhaustedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
