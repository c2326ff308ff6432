package dev.quiver.pools.internal.heap;

import dev.quiver.internal.os.SystemCallException;
import dev.quiver.pools.internal.Machine;

/**
 * The aligned part of a mapping. The slack around it is never touched, so it takes no memory.
 *
 * @param promised whether the system set the pages aside when it made the mapping, as it does for hugetlb
 */
public record MappedExtent(
        Machine machine, long mapping, long mappedBytes, long address, long bytes, long pageBytes, boolean promised)
        implements Extent {
    @Override
    public void populate(long offset, long bytes) throws SystemCallException {
        if (!promised) {
            machine.checkAvailable(bytes);
        }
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
