package dev.quiver.bench.job.batch;

import java.io.Closeable;
import java.io.IOException;

/** One thread's passes over the data, one after another. */
public interface Worker extends Closeable {
    /** Does the next batch, and tallies it. After the last it ends the pass and returns false, then starts anew. */
    boolean next() throws IOException;

    /** Of the pass that has just ended. */
    String checksum() throws IOException;
}
