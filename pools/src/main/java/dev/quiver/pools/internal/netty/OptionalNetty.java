package dev.quiver.pools.internal.netty;

import dev.quiver.SettingsException;
import dev.quiver.spi.Pool;
import java.util.function.Supplier;

/** Turns a missing or old Netty into advice. */
final class OptionalNetty {
    private OptionalNetty() {}

    static Pool open(String name, Supplier<Pool> pool) {
        try {
            return pool.get();
        } catch (NoClassDefFoundError | NoSuchMethodError e) {
            throw new SettingsException("The allocator " + name + " needs a recent io.netty:netty-buffer on the class"
                    + " path (" + e.getMessage() + " is missing). Add it, or choose Arena, which needs no Netty.");
        }
    }
}
