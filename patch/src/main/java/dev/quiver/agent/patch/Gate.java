package dev.quiver.agent.patch;

import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What patched code calls. Each site gets a copy beside its class, which any loader's Arrow reaches at the cost of one
 * load. A class cannot be taken back, so later releases will use this one's field and method as they are.
 */
public final class Gate {
    public static volatile @Nullable BinaryOperator<@Nullable Object> handler;

    private Gate() {}

    public static @Nullable Object pass(@Nullable Object first, @Nullable Object second) {
        BinaryOperator<@Nullable Object> current = handler;
        return current == null ? first : current.apply(first, second);
    }
}
