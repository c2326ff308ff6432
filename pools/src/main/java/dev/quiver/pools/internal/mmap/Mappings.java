package dev.quiver.pools.internal.mmap;

import dev.quiver.internal.os.Libc;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.SystemCallException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts mappings against {@code vm.max_map_count}, at which the JVM can start no thread and grow no heap, and dies.
 * The kernel joins neighbours into one, but freeing splits them again, and a free cannot be refused. So each counts.
 */
final class Mappings {
    static final Mappings OF_THIS_PROCESS = new Mappings(ProcFiles.mostMappings());

    private final long most;
    private final AtomicLong count = new AtomicLong();

    /** A quarter stays for the JVM, which takes two for each thread. */
    Mappings(long systemsMost) {
        most = systemsMost - systemsMost / 4;
    }

    void take() throws SystemCallException {
        // Threads that race here pass by a few, which the JVM's share absorbs.
        if (count.get() >= most) {
            throw new SystemCallException(
                    most + " buffers are mapped, all that vm.max_map_count leaves room for; Arena needs no mapping"
                            + " per buffer",
                    Libc.ENOMEM);
        }
        count.incrementAndGet();
    }

    void giveBack() {
        count.decrementAndGet();
    }
}
