package dev.quiver.agent;

import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * What the patched code calls, with its own {@code AllocationManager} class, which tells the copies of Arrow apart. It
 * holds a hook as a {@link BiFunction}, because Arrow's loader may see nothing but the JDK.
 */
public enum Hook implements BiFunction<Class<?>, Object, @Nullable Object> {
    /** Gives the default factory, or null to leave the choice to Arrow. */
    DEFAULT_FACTORY,
    FIRST_BUFFER,
    ALLOCATOR_CREATED,
    ALLOCATOR_CLOSING,
    /** Given the buffer around imported or mapped memory. */
    FOREIGN_OPENED,
    /** Given its manager. */
    FOREIGN_CLOSED,
    /** Given a ledger, before it gains a reference for its allocator. */
    ASSOCIATING,
    /** Given a ledger and a count. */
    RETAINING,
    RELEASING,
    /** Given a buffer that is used after its release. */
    REFUSING_USE;

    private static final ClassValue<ArrowCopy> COPIES = new ClassValue<>() {
        @Override
        protected ArrowCopy computeValue(Class<?> manager) {
            return new ArrowCopy(manager, Agent.running());
        }
    };

    @Override
    public @Nullable Object apply(Class<?> manager, Object value) {
        ArrowCopy copy = COPIES.get(manager);
        switch (this) {
            case DEFAULT_FACTORY -> {
                return copy.defaultFactory();
            }
            case FIRST_BUFFER -> copy.firstBuffer();
            default -> copy.observe(this, value);
        }
        return null;
    }
}
