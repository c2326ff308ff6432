package dev.quiver.pools.internal.arena;

import dev.quiver.internal.os.SystemCallException;
import dev.quiver.internal.text.Units;
import dev.quiver.pools.internal.Machine;
import dev.quiver.pools.internal.heap.range.Extent;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The aligned part of a range of addresses. It is writable only as far as it has been used, since the kernel counts
 * every writable byte under {@code ulimit -d} and strict overcommit. The rest reads as zero.
 */
final class ReservedExtent implements Extent {
    /** Few enough to overshoot by, and enough that most growth needs no call to commit. */
    private static final long COMMIT_PAGES = 4;

    /** Bounds {@link #states}, which is made before the kernel has had its chance to refuse the size. */
    private static final long MOST_SPLIT_PAGES = 1 << 16;

    /** A page that differs from its neighbours parts one mapping into three. */
    private static final int MAPPINGS_PER_PAGE = 2;

    private static final byte USUAL = 0;

    /** Huge pages are forbidden there, or the kernel would fill the gaps again. */
    private static final byte SPLIT = 1;

    /** It was split, and has been mapped anew, since many kernels give no huge page where small ones have been. */
    private static final byte UNCOMMITTED = 2;

    private final PagedExtents source;
    private final Machine machine;
    private final long bytes;
    private final long smallBytes;
    private final long pageBytes;
    private final AtomicLong committedBytes = new AtomicLong();

    /** Of each page. Threads that race here repeat each other's calls, or leave a page slower than it could be. */
    private final byte[] states;

    private final long mapping;
    private final long address;

    /**
     * Its objects exist before the mapping does, so a full heap cannot strand one.
     *
     * @param smallBytes how much of its start stays in small pages
     */
    ReservedExtent(PagedExtents source, Machine machine, long bytes, long smallBytes) throws SystemCallException {
        this.source = source;
        this.machine = machine;
        this.bytes = bytes;
        this.smallBytes = smallBytes;
        pageBytes = source.unitBytes();
        states = new byte[(int) Math.min(bytes / pageBytes, MOST_SPLIT_PAGES)];
        mapping = machine.reserve(bytes + pageBytes);
        // Only aligned spans become huge.
        address = Units.roundUp(mapping, pageBytes);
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
        return pageBytes;
    }

    @Override
    public boolean returnsWhole() {
        return false;
    }

    @Override
    public boolean isUsual(long offset) {
        return offset >= smallBytes && state(offset) != SPLIT;
    }

    @Override
    public boolean split(long offset) {
        if (!source.hasHugePages() || !isUsual(offset)) {
            return true;
        }
        if (offset / pageBytes >= states.length
                || !machine.addressBudget().tryAddMappings(MAPPINGS_PER_PAGE)
                || !machine.advise(address + offset / pageBytes * pageBytes, pageBytes, false)) {
            return false;
        }
        setState(offset, SPLIT);
        return true;
    }

    @Override
    public void commit(long offset, long length) throws SystemCallException {
        commitUpTo(offset + length);
        for (long at = offset / pageBytes * pageBytes; at < offset + length; at += pageBytes) {
            if (state(at) == UNCOMMITTED) {
                machine.advise(address + at, pageBytes, true);
                machine.commit(address + at, pageBytes);
                setState(at, USUAL);
            }
        }
    }

    @Override
    public void populate(long offset, long length) throws SystemCallException {
        machine.populate(address + offset, length);
    }

    @Override
    public void purge(long offset, long length) throws SystemCallException {
        machine.purge(address + offset, length);
        for (long at = offset; at + pageBytes <= offset + length; at += pageBytes) {
            if (state(at) == SPLIT) {
                machine.decommit(address + at, pageBytes);
                setState(at, UNCOMMITTED);
            }
        }
    }

    @Override
    public boolean moves() {
        return source.moves();
    }

    @Override
    public boolean takePage(long fromAddress, long offset) throws SystemCallException {
        return isUsual(offset)
                && machine.addressBudget().tryAddMappings(MAPPINGS_PER_PAGE)
                && source.move(fromAddress, address + offset);
    }

    @Override
    public boolean retire() throws SystemCallException {
        if (!source.keeps(bytes)) {
            return false;
        }
        // Zero first: to commit again what is still writable is harmless, and the reverse is not.
        if (committedBytes.getAndSet(0) > 0) {
            Arrays.fill(states, USUAL);
            machine.decommit(address, bytes);
        }
        return true;
    }

    @Override
    public void close() throws SystemCallException {
        machine.unmap(mapping, bytes + pageBytes);
    }

    /** Threads that race here repeat each other's calls, which does no harm. */
    private void commitUpTo(long end) throws SystemCallException {
        long from = committedBytes.get();
        if (from >= end) {
            return;
        }
        if (from == 0) {
            machine.advise(address, smallBytes, false);
            machine.advise(address + smallBytes, bytes - smallBytes, source.hasHugePages());
        }
        long to = Math.min(bytes, Units.roundUp(end, COMMIT_PAGES * pageBytes));
        machine.commit(address + from, to - from);
        while (from < to && !committedBytes.compareAndSet(from, to)) {
            from = committedBytes.get();
        }
    }

    private byte state(long offset) {
        return offset / pageBytes < states.length ? states[(int) (offset / pageBytes)] : USUAL;
    }

    private void setState(long offset, byte state) {
        states[(int) (offset / pageBytes)] = state;
    }
}
