package dev.quiver.internal.settings;

import dev.quiver.internal.os.JvmFlags;

/** Apart, because the agent moves the name of the property with a relocated Netty, and loads some of that to find it. */
final class NettyCap {
    private NettyCap() {}

    /** Where Arrow's Netty manager runs out: at Netty's own cap if that is set, else at the JVM's. */
    static long bytes() {
        long own = Long.getLong("io.netty.maxDirectMemory", 0);
        return own > 0 ? own : JvmFlags.directCapBytes();
    }
}
