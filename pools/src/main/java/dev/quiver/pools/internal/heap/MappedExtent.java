package dev.quiver.pools.internal.heap;

import dev.quiver.internal.os.SystemCallException;
import dev.quiver.pools.internal.Machine;

/** The aligned part of a mapping. The slack around it is never touched, so it takes no memory. */
public record MappedExtent(Machine machine, long mapping, long mappedBytes, long address, long bytes, long pageBytes)
        implements Extent {
    @Override
    public void populate(long offset, long bytes) throws SystemCallException {
        machine.populate(address + offset, bytes);
    }

    @Override
    public void purge(long offset, long bytes) throws SystemCallException {
        machine.purge(address + offset, bytes);
    }

    @Override
    public void close() throws SystemCallException {
        machine.unmap(mapping, mappedBytes);
    }
}
