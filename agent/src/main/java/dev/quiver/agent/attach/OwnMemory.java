package dev.quiver.agent.attach;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** This process's memory, read through the kernel, so that an address that has just been unmapped is no crash. */
final class OwnMemory implements Closeable {
    /** In the page map: present, and mapped here alone, which the shared page of zeros is not. */
    private static final long RESIDENT = 1L << 63 | 1L << 56;

    final int pageBytes;
    private final Window memory;
    private final Window pageMap;

    OwnMemory(int pageBytes) throws IOException {
        this.pageBytes = pageBytes;
        memory = new Window("/proc/self/mem");
        try {
            pageMap = new Window("/proc/self/pagemap");
        } catch (IOException e) {
            memory.file.close();
            throw e;
        }
    }

    /** 0 where the page is not resident, since reading would bring it in. */
    long word(long address) {
        return isResident(address) ? memory.word(address) : 0;
    }

    long residentBytes(long start, long end) {
        long bytes = 0;
        for (long page = start & -pageBytes; page < end; page += pageBytes) {
            bytes += isResident(page) ? Math.min(end, page + pageBytes) - Math.max(start, page) : 0;
        }
        return bytes;
    }

    @Override
    public void close() throws IOException {
        memory.file.close();
        pageMap.file.close();
    }

    private boolean isResident(long address) {
        return (pageMap.word(address / pageBytes * Long.BYTES) & RESIDENT) == RESIDENT;
    }

    /** Not a channel, which would take direct memory from the program. */
    private final class Window {
        final RandomAccessFile file;
        private final byte[] bytes = new byte[pageBytes];
        private final ByteBuffer words = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
        private long start = -1;

        Window(String path) throws IOException {
            file = new RandomAccessFile(path, "r");
        }

        long word(long position) {
            if ((position & -pageBytes) != start) {
                start = position & -pageBytes;
                try {
                    file.seek(start);
                    file.readFully(bytes);
                } catch (IOException e) {
                    Arrays.fill(bytes, (byte) 0);
                }
            }
            return words.getLong((int) (position - start));
        }
    }
}
