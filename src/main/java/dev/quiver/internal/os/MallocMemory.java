package dev.quiver.internal.os;

/** Memory from {@code malloc}: what macOS, Windows and a JVM without JNA have. */
public final class MallocMemory implements SystemMemory {
    private final String reason;

    public MallocMemory(String reason) {
        this.reason = reason;
    }

    @Override
    public String whyNoPageControl() {
        return reason;
    }

    @Override
    public String whyNoHugePages() {
        return reason;
    }

    @Override
    public long basePageBytes() {
        return ProcFiles.basePageBytes();
    }

    @Override
    public long transparentPageBytes() {
        return ProcFiles.transparentHugePageBytes();
    }

    @Override
    public boolean limitsAddresses() {
        return false;
    }

    @Override
    public long reserve(long bytes) throws SystemCallException {
        throw unsupported();
    }

    @Override
    public void commit(long address, long bytes) throws SystemCallException {
        throw unsupported();
    }

    @Override
    public void decommit(long address, long bytes) throws SystemCallException {
        throw unsupported();
    }

    @Override
    public long map(long bytes) throws SystemCallException {
        try {
            return RawMemory.allocate(bytes);
        } catch (OutOfMemoryError e) {
            throw new SystemCallException("malloc: out of memory", Libc.ENOMEM);
        }
    }

    @Override
    public void unmap(long address, long bytes) {
        RawMemory.free(address);
    }

    @Override
    public long mapHugetlb(long bytes) throws SystemCallException {
        throw unsupported();
    }

    @Override
    public void advise(long address, long bytes, boolean huge) throws SystemCallException {
        throw unsupported();
    }

    @Override
    public void populate(long address, long bytes) throws SystemCallException {
        throw unsupported();
    }

    @Override
    public void purge(long address, long bytes) throws SystemCallException {
        throw unsupported();
    }

    @Override
    public boolean move(long from, long to, long bytes) {
        return false;
    }

    @Override
    public long residentBytes(long address, long bytes) {
        return 0;
    }

    private SystemCallException unsupported() {
        return new SystemCallException(reason, Libc.EINVAL);
    }
}
