package dev.quiver.bench.job.batch;

import dev.quiver.bench.job.data.Tally;
import java.io.Closeable;
import java.io.IOException;
import org.apache.arrow.memory.BufferAllocator;

/** A job that is ready to start in a fork. */
@FunctionalInterface
public interface Work extends Closeable {
    /** One thread's part, which takes all its memory from the allocator. */
    Worker worker(BufferAllocator allocator, Tally tally) throws IOException;

    /** Resident bytes that are the source's, and so no allocator's. */
    default long sourceBytes() {
        return 0;
    }

    @Override
    default void close() throws IOException {}
}
