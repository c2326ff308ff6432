package dev.quiver.bench.study.alloc;

import java.util.Arrays;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Many live buffers, every other one of them freed so that the pool is as broken up as it can be. */
@State(Scope.Thread)
public class LiveBuffers {
    /** Many times what a pool caches for a thread, so that its lists and trees do the work. */
    static final int BURST = 512;

    /** Small, so that a million of them and their holes fit in 1 GiB. */
    private static final long BYTES = 256;

    @Param({"1000", "1000000"})
    public int live;

    private final ArrowBuf[] burst = new ArrowBuf[BURST];
    private ArrowBuf[] buffers;

    @Setup
    public void fill(Roots roots) {
        roots.nothing.prepare(BYTES);
        buffers = new ArrowBuf[live];
        ArrowBuf[] holes = new ArrowBuf[live];
        for (int i = 0; i < live; i++) {
            buffers[i] = roots.own.buffer(BYTES);
            holes[i] = roots.own.buffer(BYTES);
        }
        Arrays.stream(holes).forEach(ArrowBuf::close);
    }

    void burst(BufferAllocator root) {
        for (int i = 0; i < BURST; i++) {
            burst[i] = root.buffer(BYTES);
            burst[i].setLong(0, i);
        }
        for (ArrowBuf buffer : burst) {
            buffer.close();
        }
    }
}
