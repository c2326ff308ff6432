package dev.quiver.pools.internal.heap;

import org.jspecify.annotations.Nullable;

/** Chunks that were released with too little heap or stack to put them away. {@link Chunk#release} adds them. */
final class Orphans {
    volatile @Nullable Chunk first;

    @Nullable
    Chunk poll() {
        if (first == null) {
            return null;
        }
        synchronized (this) {
            Chunk chunk = first;
            if (chunk != null) {
                first = chunk.nextOrphan;
                chunk.nextOrphan = null;
            }
            return chunk;
        }
    }
}
