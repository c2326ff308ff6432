package dev.quiver.internal.os;

import com.sun.jna.LastErrorException;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;

/**
 * A file opened for copy-on-write mappings. {@link FileChannel#map} will not do: it stops at 2 GiB, cannot unmap, and
 * wants write permission for a private mapping.
 */
public final class MappableFile implements AutoCloseable {
    /** The kernel maps a huge page of the page cache with one entry only if the mapping starts on such a boundary. */
    private static final long ALIGNMENT_BYTES = 2L << 20;

    private static final int O_RDONLY_CLOEXEC = Platform.isMac() ? 0x1000000 : 0x80000;
    private static final int PROT_READ_WRITE = 0x3;
    /** Without NORESERVE, a writable mapping larger than memory is refused although nothing is ever written. */
    private static final int MAP_PRIVATE_NORESERVE = 0x2 | (Platform.isMac() ? 0x40 : 0x4000);

    private final Path path;
    private final int descriptor;

    private MappableFile(Path path, int descriptor) {
        this.path = path;
        this.descriptor = descriptor;
    }

    /** Opens {@code path} for reading. */
    public static MappableFile open(Path path) throws IOException {
        if (!(Platform.isLinux() || Platform.isMac()) || !path.getFileSystem().equals(FileSystems.getDefault())) {
            throw new IOException(path + " cannot be mapped on this system or file system. Use ArrowFiles.open.");
        }
        try {
            return new MappableFile(path, Calls.open(path.toString(), O_RDONLY_CLOEXEC));
        } catch (LastErrorException e) {
            throw new IOException(path + " cannot be opened: " + e.getMessage(), e);
        }
    }

    /** Opens a channel on this very file, even if its name has since been given to another. */
    public FileChannel newChannel() throws IOException {
        return FileChannel.open(Path.of("/dev/fd/" + descriptor));
    }

    /** Maps at least the given range. The caller holds one reference. */
    public Mapping map(long position, long length) throws IOException {
        long start = position & -ALIGNMENT_BYTES;
        long end = position + length;
        try {
            return new Mapping(
                    Calls.mmap(0, end - start, PROT_READ_WRITE, MAP_PRIVATE_NORESERVE, descriptor, start), start, end);
        } catch (LastErrorException e) {
            throw new IOException(path + " cannot be mapped: " + e.getMessage() + ". Use ArrowFiles.open.", e);
        }
    }

    /** Closes the file, which must happen once only. Its mappings live on. */
    @Override
    public void close() {
        Calls.close(descriptor);
    }

    /** A mapped range of the file, unmapped when its maker and all that it lent have let go. */
    public static final class Mapping {
        private final AtomicInteger references = new AtomicInteger(1);
        private final long address;
        private final long start;
        private final long end;

        private Mapping(long address, long start, long end) {
            this.address = address;
            this.start = start;
            this.end = end;
        }

        /** Returns the position in the file at which the mapping ends. */
        public long end() {
            return end;
        }

        /** Returns a range of the file as a buffer that {@code allocator} accounts for. */
        public ArrowBuf lend(long position, long length, BufferAllocator allocator) {
            Loan loan = new Loan(length, address + position - start);
            try {
                return allocator.wrapForeignAllocation(loan);
            } catch (Throwable e) {
                loan.release0();
                throw e;
            }
        }

        /** Gives up the maker's reference. */
        public void release() {
            if (references.decrementAndGet() == 0) {
                Calls.munmap(address, end - start);
            }
        }

        private final class Loan extends ForeignAllocation {
            /** Arrow releases a loan that it fails to wrap after some failures and not after others. */
            private final AtomicBoolean returned = new AtomicBoolean();

            Loan(long length, long address) {
                super(length, address);
                references.incrementAndGet();
            }

            @Override
            protected void release0() {
                if (!returned.getAndSet(true)) {
                    release();
                }
            }
        }
    }

    /** Apart, so that the C library is bound only where it exists. */
    private static final class Calls {
        static {
            Native.register(Calls.class, Platform.C_LIBRARY_NAME);
        }

        static native int open(String path, int flags) throws LastErrorException;

        static native int close(int descriptor);

        static native long mmap(long address, long length, int protection, int flags, int descriptor, long offset)
                throws LastErrorException;

        static native int munmap(long address, long length);
    }
}
