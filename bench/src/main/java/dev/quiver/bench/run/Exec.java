package dev.quiver.bench.run;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import dev.quiver.internal.os.Libc;
import dev.quiver.internal.os.SystemCallException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Replaces this process with another program. Ask {@link Libc#whyUnavailable()} first. */
final class Exec {
    private static final int SIG_SETMASK = 2;
    private static final int SIGSET_BYTES = 128;
    private static final int F_SETFD = 2;
    private static final int FD_CLOEXEC = 1;

    /** Not in {@link Libc}, because direct mapping takes no array of pointers. */
    interface Calls extends Library {
        int putenv(Pointer assignment);

        int unsetenv(String name);

        int fcntl(int descriptor, int command, Object... arguments);

        int sigprocmask(int how, byte[] set, byte @Nullable [] previous);

        int execvp(Pointer file, Pointer[] arguments);
    }

    private Exec() {}

    /**
     * Keeps the process id, the environment and the open files. Returns only by throwing.
     *
     * @param assignments variables to set, as {@code NAME=value}
     * @param unset variables to remove
     * @param withheld file descriptors that the program does not get; they stay open if it does not start
     */
    static void replaceProcess(
            List<byte[]> command, List<byte[]> assignments, List<String> unset, List<Integer> withheld)
            throws SystemCallException {
        Calls libc = Native.load(Platform.C_LIBRARY_NAME, Calls.class);
        for (int descriptor : withheld) {
            libc.fcntl(descriptor, F_SETFD, FD_CLOEXEC);
        }
        unset.forEach(libc::unsetenv);
        for (byte[] assignment : assignments) {
            libc.putenv(text(assignment));
        }
        Pointer[] arguments = command.stream().map(Exec::text).toArray(Pointer[]::new);
        // The JVM blocks SIGQUIT in its threads, and the new program would inherit that.
        libc.sigprocmask(SIG_SETMASK, new byte[SIGSET_BYTES], null);
        libc.execvp(arguments[0], arguments);
        throw Libc.lastError("exec");
    }

    /** Never freed, since the environment keeps what it is given. */
    private static Pointer text(byte[] bytes) {
        Pointer text = new Pointer(Native.malloc(bytes.length + 1L));
        text.write(0, Arrays.copyOf(bytes, bytes.length + 1), 0, bytes.length + 1);
        return text;
    }
}
