package dev.quiver.pools.internal.direct;

import dev.quiver.internal.os.BufferPools;
import dev.quiver.internal.os.JvmFlags;
import dev.quiver.internal.os.Libc;
import dev.quiver.internal.os.SystemCallException;
import dev.quiver.pools.internal.Machine;
import dev.quiver.pools.internal.heap.range.Extent;
import dev.quiver.pools.internal.heap.range.WholeExtents;
import dev.quiver.pools.internal.heap.range.Zone;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Extents from {@code allocateDirect}; mappings for sizes that a {@code ByteBuffer} cannot have.
 *
 * <p>Those can only be freed whole, so small buffers share one of 2 MiB, and a large one reuses the smallest that fits, if that
 * is at most about a quarter larger than it needs. Near the JVM's cap, idle ones are freed before it would force a collection.
 */
final class BufferExtents extends WholeExtents {
    /** As much as the chunk that Netty keeps. More would take the JVM's cap from the rest of the program. */
    private static final int MOST_KEPT_BYTES = 4 << 20;

    private final long capBytes = JvmFlags.directCapBytes();
    private final LongSupplier usedBytes = BufferPools.directBytes();

    /** Of the open extents that stay readable when their pages go back. */
    private final AtomicInteger keptBytes = new AtomicInteger();

    private final AtomicLong directBytes = new AtomicLong();

    BufferExtents(Machine machine, long limitBytes) {
        super(machine, limitBytes);
        BufferExtent.prepare();
    }

    /** Past the cap, {@code allocateDirect} forces a full collection and sleeps for half a second before it fails. */
    @Override
    public long roomBytes(long costBytes) {
        return costBytes > BufferExtent.LARGEST_BYTES
                ? Long.MAX_VALUE
                : Math.max(0, capBytes - usedBytes.getAsLong() - ALIGNMENT_BYTES);
    }

    @Override
    public Extent open(long bytes, long costBytes, Zone zone) throws SystemCallException {
        if (costBytes > BufferExtent.LARGEST_BYTES) {
            return super.open(bytes, costBytes, zone);
        }
        boolean keeps = costBytes <= unitBytes()
                && keptBytes.get() + costBytes <= MOST_KEPT_BYTES
                && machine.whyNoPageControl() == null;
        machine.countCall();
        try {
            return new BufferExtent(machine, (int) costBytes, ALIGNMENT_BYTES, directBytes, keeps ? keptBytes : null);
        } catch (OutOfMemoryError e) {
            String message = String.valueOf(e.getMessage());
            if (!message.contains("direct buffer") && !message.contains("Unable to allocate")) {
                // It is the heap that is full.
                throw e;
            }
            throw new SystemCallException(message + "; see -XX:MaxDirectMemorySize", Libc.ENOMEM);
        }
    }

    @Override
    public long reservePieceBytes() {
        return 1L << 30;
    }

    @Override
    public long directBytes() {
        return directBytes.get();
    }
}
