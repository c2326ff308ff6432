package dev.quiver.internal.os;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Memory from {@code mmap} and {@code madvise}. */
final class LinuxMemory implements SystemMemory {
    private static final int READ_WRITE = Libc.PROT_READ | Libc.PROT_WRITE;
    private static final int ANONYMOUS = Libc.MAP_PRIVATE | Libc.MAP_ANONYMOUS;
    private static final int MAP_FIXED = 0x10;
    private static final int MAP_FIXED_NOREPLACE = 0x100000;
    private static final int MAP_HUGETLB_2MB = 0x40000 | (21 << 26);
    private static final int MADV_DONTNEED = 4;
    private static final int MADV_HUGEPAGE = 14;
    private static final int MADV_NOHUGEPAGE = 15;
    private static final int MADV_POPULATE_WRITE = 23;
    private static final int MREMAP_MAYMOVE_FIXED_DONTUNMAP = 1 | 2 | 4;
    private static final int RLIMIT_AS = 9;
    private static final long RLIM_INFINITY = -1;
    private static final int EEXIST = 17;

    private final long basePageBytes = ProcFiles.basePageBytes();
    private final long transparentPageBytes = ProcFiles.transparentHugePageBytes();
    private final @Nullable String whyNoHugePages = readWhyNoHugePages();

    @Override
    public @Nullable String whyNoPageControl() {
        return null;
    }

    @Override
    public @Nullable String whyNoHugePages() {
        return whyNoHugePages;
    }

    private static @Nullable String readWhyNoHugePages() {
        String mode = ProcFiles.transparentHugePageMode();
        if (!mode.equals("always") && !mode.equals("madvise")) {
            return "transparent huge pages are off (" + mode + ")";
        }
        return ProcFiles.transparentHugePagesOffForProcess() ? "transparent huge pages are off for this process" : null;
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
        long[] softAndHard = new long[2];
        return Libc.getrlimit(RLIMIT_AS, softAndHard) == 0 && softAndHard[0] != RLIM_INFINITY;
    }

    @Override
    public long reserve(long bytes) throws SystemCallException {
        return mmap(0, bytes, Libc.PROT_READ, 0);
    }

    @Override
    public void commit(long address, long bytes) throws SystemCallException {
        if (Libc.mprotect(address, bytes, READ_WRITE) != 0) {
            throw Libc.lastError("mprotect");
        }
    }

    /** Not {@code mprotect}, after which strict overcommit would go on counting the range. */
    @Override
    public void decommit(long address, long bytes) throws SystemCallException {
        mmap(address, bytes, Libc.PROT_READ, MAP_FIXED);
    }

    /** Without {@code MAP_NORESERVE}, so that the kernel refuses a size that the machine could never back. */
    @Override
    public long map(long bytes) throws SystemCallException {
        return mmap(0, bytes, READ_WRITE, 0);
    }

    @Override
    public long mapHugetlb(long bytes) throws SystemCallException {
        return mmap(0, bytes, READ_WRITE, MAP_HUGETLB_2MB);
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
    public boolean move(long from, long to, long bytes) throws SystemCallException {
        if (Libc.mremap(from, bytes, bytes, MREMAP_MAYMOVE_FIXED_DONTUNMAP, to) != Libc.MAP_FAILED) {
            return true;
        }
        // The kernel unmaps the target first, and can run short after that.
        if (Libc.errno() == Libc.ENOMEM
                && Libc.mmap(to, bytes, READ_WRITE, ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == Libc.MAP_FAILED
                && Libc.errno() != EEXIST) {
            throw Libc.lastError("mremap");
        }
        return false;
    }

    /** Not by {@code mincore}, for which systemd's usual filter of system calls kills the process. */
    @Override
    public long residentBytes(long address, long bytes) {
        try (PageMap pages = PageMap.open()) {
            int count = (int) Math.min(Integer.MAX_VALUE, bytes / basePageBytes);
            return pages == null ? 0 : pages.owned(address, count).cardinality() * basePageBytes;
        } catch (IOException e) {
            return 0;
        }
    }

    private static long mmap(long at, long bytes, int protection, int flags) throws SystemCallException {
        long address = Libc.mmap(at, bytes, protection, ANONYMOUS | flags, -1, 0);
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
