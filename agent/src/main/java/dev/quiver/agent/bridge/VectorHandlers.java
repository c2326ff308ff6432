package dev.quiver.agent.bridge;

import dev.quiver.agent.patch.Position;
import dev.quiver.agent.patch.Site;
import dev.quiver.internal.Intent;
import dev.quiver.spi.Hint;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Tells the pool what a vector is allocating, and spares one that has grown in place its copy. */
final class VectorHandlers {
    private static final Long NO_BYTES = 0L;

    private VectorHandlers() {}

    /** The operands are those of {@link Position#ALLOCATION}. */
    static Object handle(Site site, Object first, @Nullable Object second) {
        if (first instanceof Object[] fields) {
            return Intent.declare(
                    (BufferAllocator) fields[0],
                    hint(site),
                    site.caller,
                    fields.length > 1 ? (ArrowBuf) fields[1] : null,
                    fields.length > 2 ? (ArrowBuf) fields[2] : null);
        }
        if (!(second instanceof Intent intent)) {
            Intent.withdraw();
        } else if (first instanceof ArrowBuf made) {
            intent.fulfil(made);
        } else if (intent.isInPlace()) {
            return NO_BYTES;
        }
        return first;
    }

    /** Arrow zeroes all that it allocates for a vector, but for text and views. */
    private static Hint hint(Site site) {
        return switch (site) {
            case TEXT_MADE, LARGE_TEXT_MADE, VIEWS_MADE, VIEW_TEXT_MADE -> Hint.SPARSE;
            case TEXT_GROWN, LARGE_TEXT_GROWN, VIEWS_GROWN -> Hint.GROWING_SPARSE;
            default -> Hint.GROWING;
        };
    }
}
