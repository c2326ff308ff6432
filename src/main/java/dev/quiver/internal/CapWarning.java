package dev.quiver.internal;

import dev.quiver.internal.os.JvmFlags;
import dev.quiver.spi.PoolSettings;
import java.util.function.Consumer;

/**
 * Under stock Netty a leak ends at the JVM's cap on direct memory. A pool with no limit has no such end, so it says
 * when it passes that point, unless the user asked for {@code quiver.limit=none}.
 */
public final class CapWarning {
    private final String pool;
    private final Consumer<String> notices;
    private volatile long capBytes;

    public CapWarning(String pool, PoolSettings settings, Consumer<String> notices) {
        this.pool = pool;
        this.notices = notices;
        capBytes = settings instanceof Settings own && own.lacksLimit() ? JvmFlags.nettyCapBytes() : Long.MAX_VALUE;
    }

    /** Costs one comparison and never throws. It may print, so call it with no lock held. */
    public void grewTo(long heldBytes) {
        long cap = capBytes;
        if (heldBytes > cap) {
            try {
                // The same words every time, so that threads which race here make one notice.
                notices.accept(pool + " now holds more than " + Units.formatBytes(cap)
                        + ", the cap at which Arrow's Netty allocator would have failed, and it has no limit. Set"
                        + " quiver.limit to a size, to 50% or to jvm (that cap), or to none to silence this.");
                capBytes = Long.MAX_VALUE;
            } catch (VirtualMachineError | BootstrapMethodError e) {
                // The pool has changed its books by now. The next growth tries again.
            }
        }
    }
}
