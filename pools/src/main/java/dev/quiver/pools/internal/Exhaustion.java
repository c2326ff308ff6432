package dev.quiver.pools.internal;

import dev.quiver.internal.Units;
import dev.quiver.internal.os.SystemCallException;
import dev.quiver.spi.PoolExhaustedException;

/** The words in which every pool refuses. */
public final class Exhaustion {
    /** Above any address space, and far enough below 2^63 that sums of sizes cannot overflow. */
    private static final long LARGEST_BYTES = 1L << 56;

    private Exhaustion() {}

    /** Refuses what no pool could serve, so that the arithmetic behind it can trust the size. */
    public static void checkRequest(String pool, long bytes, boolean closed) {
        if (closed) {
            throw new IllegalStateException("This " + pool + " pool is closed.");
        }
        if (bytes < 0) {
            throw new IllegalArgumentException("A buffer cannot have " + bytes + " bytes.");
        }
        if (bytes > LARGEST_BYTES) {
            throw new PoolExhaustedException(cannot(pool, bytes) + "no machine has that much memory.");
        }
    }

    public static PoolExhaustedException atLimit(String pool, long bytes, long heldBytes, long limitBytes) {
        return new PoolExhaustedException(cannot(pool, bytes) + "it holds " + figure(heldBytes)
                + ", and quiver.limit is " + figure(limitBytes) + ". Release buffers or raise the limit.");
    }

    public static PoolExhaustedException refused(String pool, long bytes, long heldBytes, SystemCallException cause) {
        return new PoolExhaustedException(
                cannot(pool, bytes) + "it holds " + figure(heldBytes) + ", and the system refused more ("
                        + cause.getMessage() + ").",
                cause);
    }

    private static String cannot(String pool, long bytes) {
        return pool + " cannot allocate " + figure(bytes) + ": ";
    }

    private static String figure(long bytes) {
        return bytes < 1024 ? bytes + " bytes" : bytes + " bytes (" + Units.formatBytes(bytes) + ")";
    }
}
