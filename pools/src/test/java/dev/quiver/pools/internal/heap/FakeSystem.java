package dev.quiver.pools.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.internal.os.Libc;
import dev.quiver.internal.os.SystemCallException;
import dev.quiver.internal.os.SystemMemory;
import dev.quiver.internal.text.Units;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongBinaryOperator;
import java.util.function.Predicate;

/** A kernel made of bookkeeping. Its addresses are not real, and it fails the test on any call that would do harm. */
public final class FakeSystem implements SystemMemory {
    private static final long PAGE = 4096;

    final List<String> calls = new ArrayList<>();
    final TreeMap<Long, Mapping> mappings = new TreeMap<>();

    /** The blocks that the test holds, as start and end: no call may take memory from under one. */
    final TreeMap<Long, Long> live = new TreeMap<>();

    Predicate<String> fails = call -> false;
    Consumer<String> during = call -> {};
    int errno = Libc.ENOMEM;
    String whyNoPageControl;
    String whyNoHugePages;
    long basePageBytes = PAGE;
    long transparentPageBytes = 2 << 20;
    boolean limitsAddresses;
    boolean failedMovesUnmap;
    long hugetlbBytes;
    long largestMappingBytes = Long.MAX_VALUE;
    long memoryBytes = Long.MAX_VALUE;
    long otherMappings;

    /** What the kernel has had to zero. */
    long faultedBytes;

    long peakResidentBytes;
    long longestCallBytes;

    private long residentBytes;
    private long nextAddress = 1L << 46;

    static final class Mapping {
        final long address;
        final long bytes;
        final BitSet resident = new BitSet();
        final BitSet writable = new BitSet();
        final BitSet huge = new BitSet();

        Mapping(long address, long bytes) {
            this.address = address;
            this.bytes = bytes;
        }

        /** Counted from the first aligned byte, so that malloc's header does not make each mapping one page longer. */
        int page(long at) {
            assertThat(at).isBetween(address, address + bytes + PAGE);
            return (int) ((at - ((address + 63) & -64L)) / PAGE);
        }

        int endPage(long end) {
            assertThat(end).isLessThanOrEqualTo(address + bytes);
            return page(end - 1) + 1;
        }
    }

    long residentBytes() {
        return residentBytes;
    }

    long mappedBytes() {
        return mappings.values().stream().mapToLong(mapping -> mapping.bytes).sum();
    }

    long committedBytes() {
        return mappings.values().stream()
                .mapToLong(mapping -> mapping.writable.cardinality() * PAGE)
                .sum();
    }

    boolean isResident(long address, long bytes) {
        return residentBytes(address, bytes) == bytes;
    }

    boolean isReadable(long address) {
        Map.Entry<Long, Mapping> mapping = mappings.floorEntry(address);
        return mapping != null && address < mapping.getKey() + mapping.getValue().bytes;
    }

    /** As the program would: a fault brings in a whole huge page where all of one is writable and advised, and none of it is there. */
    void write(long address, long bytes) {
        Mapping mapping = mapping(address);
        assertThat(mapping.writable.nextClearBit(mapping.page(address)))
                .as("writable")
                .isGreaterThanOrEqualTo(mapping.endPage(address + bytes));
        long start = isHuge(address) ? address & -transparentPageBytes : address;
        long end = isHuge(address + bytes - 1) ? Units.roundUp(address + bytes, transparentPageBytes) : address + bytes;
        faultedBytes += setResident(start, end - start, true);
    }

    boolean isHuge(long address) {
        Mapping mapping = mapping(address);
        long start = address & -transparentPageBytes;
        if (start < mapping.address || start + transparentPageBytes > mapping.address + mapping.bytes) {
            return false;
        }
        int end = mapping.endPage(start + transparentPageBytes);
        return mapping.huge.nextClearBit(mapping.page(start)) >= end
                && mapping.writable.nextClearBit(mapping.page(start)) >= end;
    }

    @Override
    public long mappings() {
        return otherMappings;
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
    public long basePageBytes() {
        return basePageBytes;
    }

    @Override
    public long transparentPageBytes() {
        return transparentPageBytes;
    }

    @Override
    public boolean limitsAddresses() {
        return limitsAddresses;
    }

    @Override
    public long reserve(long bytes) throws SystemCallException {
        pageCall("reserve");
        // Aligned no better than the real call is.
        return place(bytes, basePageBytes, false);
    }

    @Override
    public void commit(long address, long bytes) throws SystemCallException {
        pageCall("commit", address, bytes);
        setWritable(address, bytes, true);
    }

    @Override
    public void decommit(long address, long bytes) throws SystemCallException {
        pageCall("decommit", address, bytes);
        drop(address, bytes);
        setWritable(address, bytes, false);
        setHuge(address, bytes, false);
    }

    @Override
    public long map(long bytes) throws SystemCallException {
        call("map");
        return place(bytes, whyNoPageControl == null ? basePageBytes : 16, true);
    }

    @Override
    public long mapHugetlb(long bytes) throws SystemCallException {
        pageCall("mapHugetlb");
        if (bytes > hugetlbBytes) {
            throw new SystemCallException("mapHugetlb: none reserved", Libc.ENOMEM);
        }
        hugetlbBytes -= bytes;
        return place(bytes, 0, true);
    }

    @Override
    public void unmap(long address, long bytes) throws SystemCallException {
        call("unmap");
        assertNothingLive(address, bytes);
        Mapping mapping = mappings.remove(address);
        assertThat(mapping.bytes).isEqualTo(bytes);
        residentBytes -= mapping.resident.cardinality() * PAGE;
    }

    @Override
    public void advise(long address, long bytes, boolean huge) throws SystemCallException {
        pageCall(huge ? "adviseHuge" : "adviseSmall", address, bytes);
        setHuge(address, bytes, huge);
    }

    @Override
    public void populate(long address, long bytes) throws SystemCallException {
        pageCall("populate", address, bytes);
        longestCallBytes = Math.max(longestCallBytes, bytes);
        write(address, bytes);
    }

    @Override
    public void touch(long address, long bytes) {
        calls.add("touch");
        write(address, bytes);
    }

    @Override
    public void purge(long address, long bytes) throws SystemCallException {
        pageCall("purge", address, bytes);
        longestCallBytes = Math.max(longestCallBytes, bytes);
        // Direct purges memory that came from the JVM.
        if (isReadable(address)) {
            assertThat(isHuge(address) ? (address | bytes) % transparentPageBytes : 0)
                    .as("the kernel could fill the gap again")
                    .isZero();
            drop(address, bytes);
        } else {
            assertNothingLive(address, bytes);
        }
    }

    @Override
    public boolean move(long from, long to, long bytes) throws SystemCallException {
        assertNothingLive(from, bytes);
        assertNothingLive(to, bytes);
        try {
            pageCall("move", from | to, bytes);
        } catch (SystemCallException e) {
            if (!failedMovesUnmap) {
                return false;
            }
            drop(to, bytes);
            setWritable(to, bytes, false);
            throw e;
        }
        Mapping target = mapping(to);
        assertThat(target.writable.nextClearBit(target.page(to))).isGreaterThanOrEqualTo(target.endPage(to + bytes));
        assertThat(isHuge(from)).as("advice moves with the page").isEqualTo(isHuge(to));
        boolean resident = setResident(from, bytes, false) > 0;
        setResident(to, bytes, resident);
        return true;
    }

    @Override
    public long residentBytes(long address, long bytes) {
        during.accept("residentBytes");
        if (!isReadable(address)) {
            return 0;
        }
        Mapping mapping = mapping(address);
        BitSet pages = mapping.resident.get(mapping.page(address), mapping.endPage(address + bytes));
        return Math.min(bytes, pages.cardinality() * PAGE);
    }

    @Override
    public long availableBytes(long wantedBytes) {
        during.accept("availableBytes");
        return memoryBytes - residentBytes;
    }

    @Override
    public long hugePageBytesWithin(LongBinaryOperator ownBytes) {
        during.accept("hugePageBytes");
        return mappings.values().stream()
                .mapToLong(mapping -> Math.min(
                        mapping.resident.stream().filter(mapping.huge::get).count() * PAGE,
                        ownBytes.applyAsLong(mapping.address, mapping.address + mapping.bytes)))
                .sum();
    }

    void assertNothingLive(long address, long bytes) {
        Map.Entry<Long, Long> last = live.lowerEntry(address + bytes);
        assertThat(last == null || last.getValue() <= address)
                .as("no live block in the range")
                .isTrue();
    }

    private long place(long bytes, long misalignment, boolean writable) throws SystemCallException {
        if (bytes > largestMappingBytes) {
            throw new SystemCallException("mmap: too large", Libc.ENOMEM);
        }
        // Downwards, as Linux does.
        nextAddress = (nextAddress - bytes - (4 << 20)) & -(2L << 20);
        long address = nextAddress + misalignment;
        mappings.put(address, new Mapping(address, bytes));
        mappings.get(address).writable.set(0, writable ? (int) (bytes / PAGE) + 1 : 0);
        return address;
    }

    private Mapping mapping(long address) {
        assertThat(isReadable(address)).as("mapped").isTrue();
        return mappings.floorEntry(address).getValue();
    }

    private void drop(long address, long bytes) {
        assertNothingLive(address, bytes);
        setResident(address, bytes, false);
    }

    /** Returns how many bytes changed. */
    private long setResident(long address, long bytes, boolean resident) {
        Mapping mapping = mapping(address);
        int first = mapping.page(address);
        int end = mapping.endPage(address + bytes);
        long gained =
                ((resident ? end - first : 0) - mapping.resident.get(first, end).cardinality()) * PAGE;
        mapping.resident.set(first, end, resident);
        residentBytes += gained;
        peakResidentBytes = Math.max(peakResidentBytes, residentBytes);
        return Math.abs(gained);
    }

    private void setHuge(long address, long bytes, boolean huge) {
        Mapping mapping = mapping(address);
        mapping.huge.set(mapping.page(address), mapping.endPage(address + bytes), huge);
    }

    private void setWritable(long address, long bytes, boolean writable) {
        Mapping mapping = mapping(address);
        mapping.writable.set(mapping.page(address), mapping.endPage(address + bytes), writable);
    }

    private void pageCall(String name, long address, long bytes) throws SystemCallException {
        assertThat((address | bytes) % basePageBytes).as("whole base pages").isZero();
        pageCall(name);
    }

    private void pageCall(String name) throws SystemCallException {
        assertThat(whyNoPageControl).as(name + " needs page control").isNull();
        call(name);
    }

    private void call(String name) throws SystemCallException {
        during.accept(name);
        calls.add(name);
        if (fails.test(name)) {
            throw new SystemCallException(name + ": injected", errno);
        }
    }
}
