package dev.quiver.internal.pool;

import dev.quiver.spi.PoolSettings;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Counts the bytes that one pool holds against its limit, together with those of the pools that share that limit. */
public final class Cap {
    /** What padding adds to a pool that is this many times under its limit is too little to decide what fits. */
    private static final long ROOMY_DIVISOR = 8;

    private final long limitBytes;
    private final AtomicLong ownBytes = new AtomicLong();

    /** The same object as {@link #ownBytes} unless the limit is shared. */
    private final AtomicLong allBytes;

    /** @param sharedBytes the count of all pools under this limit; null for a limit of the pool's own */
    public Cap(long limitBytes, @Nullable AtomicLong sharedBytes) {
        this.limitBytes = limitBytes;
        allBytes = sharedBytes == null ? ownBytes : sharedBytes;
    }

    public static Cap of(PoolSettings settings) {
        return new Cap(settings.limitBytes(), settings.limitIsShared() ? ProcessPools.cappedBytes() : null);
    }

    public long limitBytes() {
        return limitBytes;
    }

    public long ownBytes() {
        return ownBytes.get();
    }

    public long othersBytes() {
        return isShared() ? Math.max(0, allBytes.get() - ownBytes.get()) : 0;
    }

    /** What could still be counted. */
    public long roomBytes() {
        return limitBytes - allBytes.get();
    }

    public boolean isShared() {
        return allBytes != ownBytes;
    }

    /** Whether a buffer may be padded for speed. Never under a typed size: buffers that add up to it must fit. */
    public boolean allowsPadding(long bytes) {
        return limitBytes == Long.MAX_VALUE || (isShared() && bytes <= limitBytes / ROOMY_DIVISOR - allBytes.get());
    }

    /** Counts the bytes, unless they would pass the limit. */
    public boolean tryTake(long bytes) {
        long used;
        do {
            used = allBytes.get();
            if (bytes > limitBytes - used) {
                return false;
            }
        } while (!allBytes.compareAndSet(used, used + bytes));
        if (allBytes != ownBytes) {
            ownBytes.addAndGet(bytes);
        }
        return true;
    }

    public void giveBack(long bytes) {
        ownBytes.addAndGet(-bytes);
        if (allBytes != ownBytes) {
            allBytes.addAndGet(-bytes);
        }
    }
}
