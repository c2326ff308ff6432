package dev.quiver.pools.internal.direct;

import dev.quiver.internal.Units;
import dev.quiver.internal.os.RawMemory;
import dev.quiver.internal.os.SystemCallException;
import dev.quiver.pools.internal.Machine;
import dev.quiver.pools.internal.heap.Extent;
import dev.quiver.pools.internal.heap.ExtentSource;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The aligned part of one direct buffer. */
public final class BufferExtent implements Extent {
    /** The most that a {@code ByteBuffer} can hold, less room for rounding and alignment. */
    public static final int LARGEST_BYTES = Integer.MAX_VALUE - 8191;

    /** Arrow and native code hold bare addresses, so the collector must never be the one that frees a buffer. */
    private static final Set<BufferExtent> OPEN = ConcurrentHashMap.newKeySet();

    private final Machine machine;
    private final ByteBuffer buffer;
    private final long bufferAddress;
    private final long address;
    private final long bytes;

    BufferExtent(Machine machine, ByteBuffer buffer, int alignmentBytes) {
        this.machine = machine;
        this.buffer = buffer;
        bufferAddress = RawMemory.addressOf(buffer);
        address = Units.roundUp(bufferAddress, alignmentBytes);
        bytes = (long) buffer.capacity() - alignmentBytes;
        OPEN.add(this);
    }

    public ByteBuffer slice(long address, int bytes) {
        return buffer.slice((int) (address - bufferAddress), bytes);
    }

    @Override
    public long address() {
        return address;
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public long pageBytes() {
        return bytes;
    }

    /** The JVM has zeroed, and so touched, every page. */
    @Override
    public void populate(long offset, long bytes) {}

    /** {@code free} keeps much of what it is given, so the pages that are wholly ours are dropped before it. */
    @Override
    public void purge(long offset, long bytes) throws SystemCallException {
        long unit = ExtentSource.SMALL_UNIT_BYTES;
        long start = Units.roundUp(address + offset, unit);
        long end = (address + offset + bytes) / unit * unit;
        if (start < end && machine.whyNoPageControl() == null) {
            machine.purge(start, end - start);
        }
    }

    @Override
    public void close() {
        try {
            purge(0, bytes);
        } catch (SystemCallException e) {
            machine.notice("pages could not be dropped (" + e.getMessage() + "), so malloc may keep them.");
        }
        machine.countCall();
        RawMemory.free(buffer);
        OPEN.remove(this);
    }
}
