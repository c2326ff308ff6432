package dev.quiver.bench.job.alloc;

import org.apache.arrow.memory.BufferAllocator;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * Switches all threads between the allocator and the floor by the clock. Two processes differ by more than an allocator
 * costs; turns this short give both sides the same compiled code and the same neighbours.
 */
@State(Scope.Thread)
@AuxCounters(AuxCounters.Type.OPERATIONS)
public class Turns {

    /** About 4 ms: hundreds of the slowest operation, and a hundredth of an iteration. */
    private static final int TURN_SHIFT = 22;

    /** Counted double, since each side has half the time: JMH then shows the rate that it would have alone. */
    public long ownBuffers;

    public long floorBuffers;

    private Roots roots;

    @Setup(Level.Iteration)
    public void countFromZero(Roots roots) {
        this.roots = roots;
        ownBuffers = 0;
        floorBuffers = 0;
    }

    /** The side whose turn it is, credited with the buffers that the caller is about to allocate. */
    BufferAllocator take(int buffers) {
        if (((System.nanoTime() >> TURN_SHIFT) & 1) == 0) {
            ownBuffers += 2L * buffers;
            roots.ownBuffers.add(buffers);
            return roots.own;
        }
        floorBuffers += 2L * buffers;
        roots.floorBuffers.add(buffers);
        return roots.floor;
    }
}
