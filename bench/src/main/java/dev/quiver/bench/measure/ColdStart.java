package dev.quiver.bench.measure;

import dev.quiver.bench.report.Environment;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.SystemCallException;
import dev.quiver.internal.os.SystemMemory;
import dev.quiver.internal.text.Notices;
import dev.quiver.internal.text.Units;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Gives every row the same start. A virtual machine may hand pages that have lain free for seconds back to its host, and
 * their next touch costs twenty times as much, so a cold pass would depend on what the fork before it happened to free.
 */
public final class ColdStart {
    /** Writing 5 makes Linux forget this process's peak resident size. */
    private static final Path FORGET_PEAK = Path.of("/proc/self/clear_refs");

    private ColdStart() {}

    /** Twice the result is touched, which must leave most of the memory alone. */
    public static long bounded(long bytes) {
        return Math.min(bytes, Environment.availableBytes() / 8);
    }

    /** Touches that many bytes of small pages and as many of huge ones, straight from the kernel, and frees them. */
    public static void recycle(long bytes) throws IOException {
        SystemMemory system = SystemMemory.ofThisMachine();
        if (bytes == 0 || system.whyNoPageControl() != null || !Files.isWritable(FORGET_PEAK)) {
            return;
        }
        long half = Units.roundUp(bytes, ProcFiles.basePageBytes());
        try {
            long address = system.map(2 * half);
            try {
                if (system.whyNoHugePages() == null) {
                    system.advise(address, half, /* huge= */ false);
                    system.advise(address + half, half, /* huge= */ true);
                }
                system.populate(address, 2 * half);
            } finally {
                system.unmap(address, 2 * half);
            }
        } catch (SystemCallException e) {
            Notices.once("cold passes start on whatever pages are free (" + e.getMessage() + ").");
        }
        Files.writeString(FORGET_PEAK, "5");
    }
}
