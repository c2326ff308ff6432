package dev.quiver.bench.job.batch;

import dev.quiver.bench.job.data.Tally;
import java.io.IOException;
import org.apache.arrow.memory.BufferAllocator;

/** A job that is ready to start in a fork. */
public interface Work {
    /** One thread's part, which takes all its memory from the allocator. */
    Worker worker(BufferAllocator allocator, Tally tally) throws IOException;
}
