package dev.quiver.internal.os;

import java.util.function.LongBinaryOperator;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** The calls by which a pool gets and returns memory. Tests pass in one that fails, or that lacks features. */
public interface SystemMemory {
    /** Linux's calls where they can be made, and {@code malloc} elsewhere. */
    static SystemMemory ofThisMachine() {
        String whyNot = Libc.whyUnavailable();
        return whyNot == null ? new LinuxMemory() : new MallocMemory(whyNot);
    }

    /** Null on a full system. Otherwise only {@link #map}, {@link #unmap} and {@link #touch} do anything. */
    @Nullable
    String whyNoPageControl();

    /** Null where advice gives transparent huge pages. */
    @Nullable
    String whyNoHugePages();

    long basePageBytes();

    /** The size of a transparent huge page. */
    long transparentPageBytes();

    /** Whether addresses are scarce even where no memory is behind them, as under {@code ulimit -v}. */
    boolean limitsAddresses();

    /** Addresses that read as zero, and that neither {@code ulimit -d} nor strict overcommit counts. */
    long reserve(long bytes) throws SystemCallException;

    /** Makes reserved addresses writable, and so counted. They take no page until they are touched. */
    void commit(long address, long bytes) throws SystemCallException;

    /** Makes the addresses what {@link #reserve} gave, without their pages and their advice. */
    void decommit(long address, long bytes) throws SystemCallException;

    /** Memory that takes no page until it is touched. It is page-aligned on a full system. */
    long map(long bytes) throws SystemCallException;

    /** Reserved 2 MiB pages, all promised at once. */
    long mapHugetlb(long bytes) throws SystemCallException;

    void unmap(long address, long bytes) throws SystemCallException;

    /** Asks for transparent huge pages, or forbids them. */
    void advise(long address, long bytes, boolean huge) throws SystemCallException;

    /** Backs the pages in one call. Linux before 5.14 answers {@code EINVAL}. */
    void populate(long address, long bytes) throws SystemCallException;

    /** Backs the pages by writing to each. It changes no byte, so other threads may be using them. */
    default void touch(long address, long bytes) {
        for (long offset = 0; offset + Long.BYTES <= bytes; offset += 4096) {
            RawMemory.touch(address + offset);
        }
    }

    /** Gives the pages back at once, and keeps the addresses. */
    void purge(long address, long bytes) throws SystemCallException;

    /**
     * Puts the pages of one committed range under another, and leaves the first without any. Nothing is copied.
     *
     * @return false, with nothing changed, where the system will not; Linux before 5.7 never does
     * @throws SystemCallException if the failure has left {@code to} unmapped, so that it must never be used again
     */
    boolean move(long from, long to, long bytes) throws SystemCallException;

    /** How much of the range has been touched; 0 where the system does not say. */
    long residentBytes(long address, long bytes);

    /** How many mappings the process has. Slow. */
    default long mappings() {
        return ProcFiles.mappings();
    }

    /** The most that could still be backed without the kernel killing some process. Fresh if less than wanted. */
    default long availableBytes(long wantedBytes) {
        return AvailableMemory.ofThisProcess().bytesFor(wantedBytes);
    }

    /** The same as {@link #hugePageBytes}, but of each mapping at most {@code ownBytes(start, end)}. */
    default long hugePageBytesWithin(LongBinaryOperator ownBytes) {
        return ProcFiles.hugePageBytesWithin(ownBytes);
    }

    /** The bytes really in huge pages, of the mappings whose first address {@code starts} accepts. */
    default long hugePageBytes(LongPredicate starts) {
        return hugePageBytesWithin((start, end) -> starts.test(start) ? end - start : 0);
    }
}
