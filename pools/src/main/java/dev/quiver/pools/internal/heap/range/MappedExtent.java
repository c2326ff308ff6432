package dev.quiver.pools.internal.heap.range;

import dev.quiver.internal.os.SystemCallException;
import dev.quiver.internal.text.Units;
import dev.quiver.pools.internal.Machine;

/** The aligned part of a mapping that goes back whole. The slack around it is never touched, so it takes no memory. */
public final class MappedExtent implements Extent {
    private final Machine machine;
    private final long bytes;
    private final long slackBytes;
    private final long mapping;

    /** The object exists before the mapping does, so a full heap cannot strand one. */
    private MappedExtent(Machine machine, long bytes, boolean hugetlb) throws SystemCallException {
        this.machine = machine;
        this.bytes = bytes;
        slackBytes = hugetlb ? 0 : WholeExtents.ALIGNMENT_BYTES;
        mapping = hugetlb ? machine.mapHugetlb(bytes) : machine.map(bytes + slackBytes);
    }

    static Extent of(Machine machine, long bytes) throws SystemCallException {
        return new MappedExtent(machine, bytes, false);
    }

    public static Extent ofHugetlb(Machine machine, long bytes) throws SystemCallException {
        return new MappedExtent(machine, bytes, true);
    }

    @Override
    public long address() {
        return Units.roundUp(mapping, WholeExtents.ALIGNMENT_BYTES);
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public void populate(long offset, long bytes) throws SystemCallException {
        machine.populate(address() + offset, bytes);
    }

    @Override
    public void close() throws SystemCallException {
        machine.unmap(mapping, bytes + slackBytes);
    }
}
