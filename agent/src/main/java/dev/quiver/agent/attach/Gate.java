package dev.quiver.agent.attach;

import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What the patched allocator calls. A copy is defined beside it, where any loader's Arrow can reach it at the cost of
 * one load. A class cannot be taken back, so later releases will use this one's field and method as they are.
 */
public final class Gate {
    public static volatile @Nullable ObjLongConsumer<Object> watcher;

    private Gate() {}

    /** Takes a new buffer and its size, or -1 for one that no factory made. */
    public static void pass(Object buffer, long bytes) {
        ObjLongConsumer<Object> current = watcher;
        if (current != null) {
            current.accept(buffer, bytes);
        }
    }
}
