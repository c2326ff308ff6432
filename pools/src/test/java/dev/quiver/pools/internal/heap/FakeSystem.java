package dev.quiver.pools.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.internal.os.Libc;
import dev.quiver.internal.os.SystemCallException;
import dev.quiver.internal.os.SystemMemory;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import java.util.function.Predicate;

/** A kernel made of bookkeeping. Its addresses are not real, and it fails the test on any call that would do harm. */
final class FakeSystem implements SystemMemory {
    private static final long PAGE = 4096;

    final List<String> calls = new ArrayList<>();
    final TreeMap<Long, Long> mappings = new TreeMap<>();

    /** The blocks that the test holds, as start and end: no call may take memory from under one. */
    final TreeMap<Long, Long> live = new TreeMap<>();

    Predicate<String> fails = call -> false;
    int errno = Libc.ENOMEM;
    String whyNoPageControl;
    String whyNoHugePages;
    long hugetlbBytes;
    long largestMappingBytes = Long.MAX_VALUE;
    long availableBytes = Long.MAX_VALUE;
    Runnable duringPurge = () -> {};

    private final TreeMap<Long, BitSet> residentPages = new TreeMap<>();
    private long nextAddress = 1L << 46;

    long residentBytes() {
        return residentPages.values().stream().mapToLong(BitSet::cardinality).sum() * PAGE;
    }

    boolean isResident(long address, long bytes) {
        Map.Entry<Long, BitSet> pages = residentPages.floorEntry(address);
        long offset = address - firstAligned(pages.getKey());
        return pages.getValue().nextClearBit((int) (offset / PAGE)) * PAGE >= offset + bytes;
    }

    @Override
    public String whyNoPageControl() {
        return whyNoPageControl;
    }

    @Override
    public String whyNoHugePages() {
        return whyNoHugePages;
    }

    @Override
    public long map(long bytes) throws SystemCallException {
        call("map");
        if (bytes > largestMappingBytes) {
            throw new SystemCallException("map: too large", Libc.ENOMEM);
        }
        // Aligned no better than the real call is.
        return place(bytes, whyNoPageControl == null ? PAGE : 16);
    }

    @Override
    public long mapHugetlb(long bytes) throws SystemCallException {
        pageCall("mapHugetlb");
        if (bytes > hugetlbBytes) {
            throw new SystemCallException("mapHugetlb: none reserved", Libc.ENOMEM);
        }
        hugetlbBytes -= bytes;
        return place(bytes, 0);
    }

    @Override
    public void unmap(long address, long bytes) throws SystemCallException {
        call("unmap");
        assertNothingLive(address, bytes);
        assertThat(mappings.remove(address)).isEqualTo(bytes);
        residentPages.remove(address);
    }

    @Override
    public void advise(long address, long bytes, boolean huge) throws SystemCallException {
        pageCall(huge ? "adviseHuge" : "adviseSmall");
        assertThat(huge ? address % (2 << 20) : 0).isZero();
    }

    @Override
    public void populate(long address, long bytes) throws SystemCallException {
        pageCall("populate");
        setResident(address, bytes, true);
    }

    @Override
    public void touch(long address, long bytes) {
        calls.add("touch");
        setResident(address, bytes, true);
    }

    @Override
    public void purge(long address, long bytes) throws SystemCallException {
        pageCall("purge");
        duringPurge.run();
        assertNothingLive(address, bytes);
        assertThat((address | bytes) % (64 << 10)).isZero();
        // Direct purges memory that came from the JVM.
        if (!mappings.isEmpty()) {
            setResident(address, bytes, false);
        }
    }

    @Override
    public long availableBytes() {
        return availableBytes;
    }

    @Override
    public long hugePageBytes(LongPredicate starts) {
        return 0;
    }

    private long place(long bytes, long misalignment) {
        // Downwards, as Linux does.
        nextAddress = (nextAddress - bytes - (4 << 20)) & -(2L << 20);
        long address = nextAddress + misalignment;
        mappings.put(address, bytes);
        residentPages.put(address, new BitSet());
        return address;
    }

    private void setResident(long address, long bytes, boolean resident) {
        Map.Entry<Long, Long> mapping = mappings.floorEntry(address);
        long offset = address - firstAligned(mapping.getKey());
        assertThat(address + bytes).isLessThanOrEqualTo(mapping.getKey() + mapping.getValue());
        residentPages
                .get(mapping.getKey())
                .set((int) (offset / PAGE), (int) ((offset + bytes + PAGE - 1) / PAGE), resident);
    }

    /** Pages are counted from here, so that malloc's header does not make each mapping one page longer. */
    private static long firstAligned(long mapping) {
        return (mapping + 63) & -64L;
    }

    void assertNothingLive(long address, long bytes) {
        Map.Entry<Long, Long> last = live.lowerEntry(address + bytes);
        assertThat(last == null || last.getValue() <= address)
                .as("no live block in the range")
                .isTrue();
    }

    private void pageCall(String name) throws SystemCallException {
        assertThat(whyNoPageControl).as(name + " needs page control").isNull();
        call(name);
    }

    private void call(String name) throws SystemCallException {
        calls.add(name);
        if (fails.test(name)) {
            throw new SystemCallException(name + ": injected", errno);
        }
    }
}
