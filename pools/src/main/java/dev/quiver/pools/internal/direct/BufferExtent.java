package dev.quiver.pools.internal.direct;

import dev.quiver.internal.os.RawMemory;
import dev.quiver.internal.os.SystemCallException;
import dev.quiver.internal.text.Units;
import dev.quiver.pools.internal.Machine;
import dev.quiver.pools.internal.heap.range.Extent;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The aligned part of one direct buffer. */
public final class BufferExtent implements Extent {
    /** The most that a {@code ByteBuffer} can hold, less room for rounding and alignment. */
    public static final int LARGEST_BYTES = Integer.MAX_VALUE - 8191;

    /** Arrow and native code hold bare addresses, so the collector must never be the one that frees a buffer. */
    private static final Set<BufferExtent> OPEN = ConcurrentHashMap.newKeySet();

    private final Machine machine;
    private final AtomicLong openBytes;
    private final @Nullable AtomicInteger keptBytes;
    private final ByteBuffer buffer;
    private final long bufferAddress;
    private final long address;
    private final long bytes;

    /** @param keptBytes if given, this returns its pages but keeps its buffer, and is counted there */
    BufferExtent(
            Machine machine, int bytes, int alignmentBytes, AtomicLong openBytes, @Nullable AtomicInteger keptBytes) {
        this.openBytes = openBytes;
        this.machine = machine;
        this.keptBytes = keptBytes;
        this.bytes = bytes;
        buffer = ByteBuffer.allocateDirect(bytes + alignmentBytes);
        try {
            bufferAddress = RawMemory.addressOf(buffer);
            OPEN.add(this);
        } catch (VirtualMachineError e) {
            OPEN.remove(this);
            RawMemory.free(buffer);
            throw e;
        }
        address = Units.roundUp(bufferAddress, alignmentBytes);
        openBytes.addAndGet(bytes);
        if (keptBytes != null) {
            keptBytes.addAndGet(bytes);
        }
    }

    /** Runs this class's initializer, and links what it calls, while there is room for that. */
    static void prepare() {
        ByteBuffer trial = ByteBuffer.allocateDirect(0);
        RawMemory.addressOf(trial);
        RawMemory.free(trial);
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
    public boolean returnsWhole() {
        return keptBytes == null;
    }

    /** The JVM has zeroed, and so touched, every page. Those of a kept buffer come back when they are written. */
    @Override
    public void populate(long offset, long bytes) {}

    /** Drops the pages that are wholly ours. */
    @Override
    public void purge(long offset, long bytes) throws SystemCallException {
        if (machine.whyNoPageControl() == null) {
            long unit = machine.basePageBytes();
            long start = Units.roundUp(address + offset, unit);
            machine.purge(start, (address + offset + bytes) / unit * unit - start);
        }
    }

    @Override
    public void close() {
        try {
            // Since free keeps much of what it is given.
            purge(0, bytes);
        } catch (SystemCallException e) {
            machine.notice("pages could not be dropped (" + e.getMessage() + "), so malloc may keep them.");
        }
        machine.countCall();
        RawMemory.free(buffer);
        OPEN.remove(this);
        openBytes.addAndGet(-bytes);
        if (keptBytes != null) {
            keptBytes.addAndGet((int) -bytes);
        }
    }
}
