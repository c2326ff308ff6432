package dev.quiver.internal.os;

import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Memory from {@code mmap} and {@code madvise}. */
final class LinuxMemory implements SystemMemory {
    private static final int MAP_HUGETLB_2MB = 0x40000 | (21 << 26);
    private static final int MADV_DONTNEED = 4;
    private static final int MADV_HUGEPAGE = 14;
    private static final int MADV_NOHUGEPAGE = 15;
    private static final int MADV_POPULATE_WRITE = 23;

    @Override
    public @Nullable String whyNoPageControl() {
        return null;
    }

    @Override
    public @Nullable String whyNoHugePages() {
        String mode = ProcFiles.transparentHugePageMode();
        if (!mode.equals("always") && !mode.equals("madvise")) {
            return "transparent huge pages are off (" + mode + ")";
        }
        return ProcFiles.transparentHugePagesOffForProcess() ? "transparent huge pages are off for this process" : null;
    }

    /** Without {@code MAP_NORESERVE}, so that the kernel refuses a size that the machine could never back. */
    @Override
    public long map(long bytes) throws SystemCallException {
        return mmap(bytes, 0);
    }

    @Override
    public long mapHugetlb(long bytes) throws SystemCallException {
        return mmap(bytes, MAP_HUGETLB_2MB);
    }

    @Override
    public void unmap(long address, long bytes) throws SystemCallException {
        if (Libc.munmap(address, bytes) != 0) {
            throw Libc.lastError("munmap");
        }
    }

    @Override
    public void advise(long address, long bytes, boolean huge) throws SystemCallException {
        madvise(address, bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    }

    @Override
    public void populate(long address, long bytes) throws SystemCallException {
        madvise(address, bytes, MADV_POPULATE_WRITE);
    }

    /** Not {@code MADV_FREE}, which leaves the resident size where it was. */
    @Override
    public void purge(long address, long bytes) throws SystemCallException {
        madvise(address, bytes, MADV_DONTNEED);
    }

    @Override
    public long availableBytes() {
        long available = ProcFiles.availableBytes();
        return available == Long.MAX_VALUE ? available : available + ProcFiles.meminfo("SwapFree");
    }

    @Override
    public long hugePageBytes(LongPredicate starts) {
        return ProcFiles.hugePageBytes(starts);
    }

    private static long mmap(long bytes, int flags) throws SystemCallException {
        long address = Libc.mmap(
                0, bytes, Libc.PROT_READ | Libc.PROT_WRITE, Libc.MAP_PRIVATE | Libc.MAP_ANONYMOUS | flags, -1, 0);
        if (address == Libc.MAP_FAILED) {
            throw Libc.lastError("mmap");
        }
        return address;
    }

    private static void madvise(long address, long bytes, int advice) throws SystemCallException {
        if (Libc.madvise(address, bytes, advice) != 0) {
            throw Libc.lastError("madvise");
        }
    }
}
