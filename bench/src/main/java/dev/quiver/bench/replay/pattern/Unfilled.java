package dev.quiver.bench.replay.pattern;

import java.io.IOException;

/** Text vectors that are kept, each with zeroed offsets and a data buffer that is mostly never written. */
record Unfilled(int vectors, long offsetBytes, long dataBytes, long writtenBytes) implements Script.Pattern {
    @Override
    public void play(Script script) throws IOException {
        for (int vector = 0; vector < vectors; vector++) {
            script.sparse(dataBytes, writtenBytes);
            script.filled(offsetBytes);
        }
    }
}
