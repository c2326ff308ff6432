package dev.quiver.pools.internal.direct;

import dev.quiver.internal.os.Libc;
import dev.quiver.internal.os.SystemCallException;
import dev.quiver.pools.internal.Machine;
import dev.quiver.pools.internal.heap.Extent;
import dev.quiver.pools.internal.heap.WholeExtents;
import java.nio.ByteBuffer;

/** Extents from {@code allocateDirect}; mappings for sizes that a {@code ByteBuffer} cannot have. */
final class BufferExtents extends WholeExtents {
    BufferExtents(Machine machine, long limitBytes) {
        super(machine, limitBytes);
    }

    @Override
    public Extent open(long costBytes) throws SystemCallException {
        if (costBytes > BufferExtent.LARGEST_BYTES) {
            return super.open(costBytes);
        }
        machine.countCall();
        try {
            return new BufferExtent(
                    machine, ByteBuffer.allocateDirect((int) costBytes + ALIGNMENT_BYTES), ALIGNMENT_BYTES);
        } catch (OutOfMemoryError e) {
            throw new SystemCallException(e.getMessage() + "; see -XX:MaxDirectMemorySize", Libc.ENOMEM);
        }
    }

    @Override
    public long reservePieceBytes() {
        return 1L << 30;
    }
}
