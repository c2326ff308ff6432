package dev.quiver.internal.os;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

/** The JVM flags that give Quiver a default. */
public final class JvmFlags {
    private static final long MAX_DIRECT_MEMORY_BYTES = readMaxDirectMemoryBytes();

    private JvmFlags() {}

    /** {@code -XX:MaxDirectMemorySize} where the user set it, else {@link Long#MAX_VALUE}. */
    public static long maxDirectMemoryBytes() {
        return MAX_DIRECT_MEMORY_BYTES;
    }

    private static long readMaxDirectMemoryBytes() {
        try {
            long bytes = Long.parseLong(ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                    .getVMOption("MaxDirectMemorySize")
                    .getValue());
            return bytes > 0 ? bytes : Long.MAX_VALUE;
        } catch (LinkageError | IllegalArgumentException e) {
            // A runtime without jdk.management, or a JVM without that flag.
            return Long.MAX_VALUE;
        }
    }
}
