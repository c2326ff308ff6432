package dev.quiver.bench.measure;

import dev.quiver.bench.report.BadInputException;
import dev.quiver.internal.os.ProcFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Starts users' programs, and waits for processes that are no children of this one. */
public final class Programs {
    /** A JVM that a command leaves behind, as PySpark does, ends within this time. One that does not is a daemon. */
    public static final Duration LINGER = Duration.ofSeconds(5);

    private static final long POLL_NANOS = 20_000_000;

    private Programs() {}

    public static Process start(ProcessBuilder builder) {
        try {
            return builder.start();
        } catch (IOException e) {
            throw new BadInputException(e.getMessage() + ". Check the command after --.");
        }
    }

    /** One that has ended stays listed until it is waited for, which in a container may be never. */
    public static boolean isRunning(long pid) {
        return ProcessHandle.of(pid).isPresent() && !ProcFiles.stat(pid).matches(".*\\) Z [^)]*");
    }

    /** Returns whether it came true in time. */
    public static boolean await(Duration longest, BooleanSupplier done) {
        for (long startNanos = System.nanoTime(); !done.getAsBoolean(); LockSupport.parkNanos(POLL_NANOS)) {
            if (System.nanoTime() - startNanos > longest.toNanos()) {
                return false;
            }
        }
        return true;
    }
}
