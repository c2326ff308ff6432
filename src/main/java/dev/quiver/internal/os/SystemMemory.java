package dev.quiver.internal.os;

import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** The calls by which a pool gets and returns memory. Tests pass in one that fails, or that lacks features. */
public interface SystemMemory {
    /** Linux's calls where they can be made, and {@code malloc} elsewhere. */
    static SystemMemory ofThisMachine() {
        String whyNot = Libc.whyUnavailable();
        return whyNot == null ? new LinuxMemory() : new MallocMemory(whyNot);
    }

    /** Null on a full system. Otherwise only {@link #map}, {@link #unmap} and {@link #touch} may be called. */
    @Nullable
    String whyNoPageControl();

    /** Null where advice gives transparent huge pages. */
    @Nullable
    String whyNoHugePages();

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

    /** The most that could still be backed without the kernel killing some process. */
    long availableBytes();

    /** The bytes really in huge pages, of the mappings whose first address {@code starts} accepts. */
    long hugePageBytes(LongPredicate starts);
}
