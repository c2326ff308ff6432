package dev.quiver.internal.os;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** The JVM flags that give Quiver a default. */
public final class JvmFlags {
    private static final long MAX_DIRECT_MEMORY_BYTES = readMaxDirectMemoryBytes();

    private JvmFlags() {}

    /** {@code -XX:MaxDirectMemorySize} where the user set it, else {@link Long#MAX_VALUE}. */
    public static long maxDirectMemoryBytes() {
        return MAX_DIRECT_MEMORY_BYTES;
    }

    /** Where the JVM's direct buffers run out: at that flag, or else at the heap's size. */
    public static long directCapBytes() {
        return MAX_DIRECT_MEMORY_BYTES == Long.MAX_VALUE ? Runtime.getRuntime().maxMemory() : MAX_DIRECT_MEMORY_BYTES;
    }

    /** The container's or the machine's memory. The JVM is asked only where there is no /proc. */
    public static long memoryBytes() {
        long bytes = AvailableMemory.ofThisProcess().totalBytes();
        return bytes != Long.MAX_VALUE
                ? bytes
                : ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                        .getTotalMemorySize();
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
