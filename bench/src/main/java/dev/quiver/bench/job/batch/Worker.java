package dev.quiver.bench.job.batch;

import java.io.Closeable;
import java.io.IOException;

/** One thread's passes over the data, one after another. */
public interface Worker extends Closeable {
    /** Does the next batch, and tallies it. After the last it ends the pass and returns false, then starts anew. */
    boolean next() throws IOException;

    /** Of the pass that has just ended. Every pass must give the same. */
    String checksum() throws IOException;

    /** After the timed passes: the checksum of the data as the job left them. */
    default String verify() throws IOException {
        return checksum();
    }

    default void finishPass() throws IOException {
        boolean more = true;
        while (more) {
            more = next();
        }
    }

    /** Called as each timed iteration starts. */
    default void startCounting() {}

    /** Called as each timed iteration ends, to report the job's own figures. */
    default void report() {}
}
