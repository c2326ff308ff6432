package dev.quiver.internal.os;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The C library of 64-bit Linux, through JNA's direct mapping. Ask {@link #whyUnavailable()} before any call. */
public final class Libc {
    public static final int PROT_READ = 1;
    public static final int PROT_WRITE = 2;
    public static final int MAP_PRIVATE = 2;
    public static final int MAP_ANONYMOUS = 0x20;
    public static final int MAP_NORESERVE = noReserveFlag(System.getProperty("os.arch", ""));
    public static final long MAP_FAILED = -1;
    public static final int ENOMEM = 12;
    public static final int EINVAL = 22;

    private static final @Nullable String WHY_UNAVAILABLE = bind();

    private Libc() {}

    /** Null where the calls work. */
    public static @Nullable String whyUnavailable() {
        return WHY_UNAVAILABLE;
    }

    public static native long mmap(long address, long bytes, int protection, int flags, int file, long offset);

    public static native int munmap(long address, long bytes);

    public static native int madvise(long address, long bytes, int advice);

    static native int mprotect(long address, long bytes, int protection);

    static native long mremap(long address, long bytes, long newBytes, int flags, long newAddress);

    static native int getrlimit(int resource, long[] softAndHard);

    static native int getrusage(int who, long[] usage);

    private static native String strerror(int errno);

    /** The failure of the call that this thread has just made. */
    public static SystemCallException lastError(String call) {
        int errno = errno();
        return new SystemCallException(call + ": " + strerror(errno), errno);
    }

    static int errno() {
        return Native.getLastError();
    }

    /** The one constant here that differs among the processors that {@link #bind} accepts. */
    static int noReserveFlag(String architecture) {
        return architecture.startsWith("ppc") ? 0x40 : 0x4000;
    }

    private static @Nullable String bind() {
        String system = System.getProperty("os.name", "");
        if (!system.toLowerCase(Locale.ROOT).startsWith("linux")) {
            return "this is " + system + ", not Linux";
        }
        try {
            if (!Platform.is64Bit()) {
                return "this is a 32-bit JVM";
            }
            if (Platform.isMIPS() || Platform.isSPARC()) {
                return "Linux numbers its memory flags differently on " + Platform.ARCH;
            }
            Native.register(Libc.class, Platform.C_LIBRARY_NAME);
            return null;
        } catch (Error e) {
            // JNA throws a plain Error where it finds its native part in another version.
            return "JNA did not load (" + rootCause(e) + ")";
        }
    }

    static String rootCause(Throwable failure) {
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        String message = root.getMessage() == null ? "" : root.getMessage().strip();
        // A class that failed to initialize before only quotes the exception that it failed with.
        if (root instanceof IllegalCallerException || message.contains(IllegalCallerException.class.getName())) {
            return "native access is denied; add --enable-native-access=ALL-UNNAMED";
        }
        return root.getClass().getName()
                + message.lines().findFirst().map(": "::concat).orElse("");
    }
}
