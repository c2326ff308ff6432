package dev.quiver.bench.study.alloc;

import dev.quiver.QuiverAllocator;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Facts;
import dev.quiver.bench.measure.WallRate;
import dev.quiver.internal.PoolManager;
import dev.quiver.internal.arrow.ArrowInternals;
import dev.quiver.internal.settings.Settings;
import dev.quiver.pools.internal.arena.ArenaProvider;
import java.util.concurrent.atomic.LongAdder;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/** The two root allocators that all threads share, as they would in a server: the one on trial, and the floor. */
@State(Scope.Benchmark)
public class Roots {
    /** About 4 ms: hundreds of the slowest operation, and a hundredth of an iteration. */
    private static final int TURN_SHIFT = 22;

    public static final String RATIO = "ratio";
    public static final String SYSTEM_CALLS = "systemCalls";

    @Param("Arena")
    public String allocator;

    private final LongAdder ownBuffers = new LongAdder();
    private final LongAdder floorBuffers = new LongAdder();
    QuiverAllocator own;
    RootAllocator floor;
    NothingPool nothing;
    private WallRate rate;
    private long callsBefore;

    @Setup
    public void open(WallRate buffers) {
        rate = buffers;
        own = Contender.of(allocator).open();
        nothing = new NothingPool(new ArenaProvider().create(Settings.DEFAULTS));
        floor = ArrowInternals.root(PoolManager.factory(nothing));
    }

    /**
     * The side whose turn it is, credited with the buffers that the caller is about to allocate. Two processes differ by more
     * than an allocator costs; turns this short give both sides the same compiled code and the same neighbours.
     */
    BufferAllocator take(int buffers) {
        if (((System.nanoTime() >> TURN_SHIFT) & 1) == 0) {
            ownBuffers.add(buffers);
            // Double, since it has half the time.
            rate.add(2L * buffers);
            return own;
        }
        floorBuffers.add(buffers);
        return floor;
    }

    @Setup(Level.Iteration)
    public void countFromZero() {
        callsBefore = own.statistics().systemCalls();
        ownBuffers.reset();
        floorBuffers.reset();
    }

    @TearDown(Level.Iteration)
    public void report(IterationParams iteration) {
        if (iteration.getType() == IterationType.MEASUREMENT) {
            Facts.report(RATIO, floorBuffers.doubleValue() / ownBuffers.doubleValue());
            long calls = own.statistics().systemCalls();
            // Arrow's own managers count none, which is not the same as making none.
            if (calls > 0) {
                Facts.report(SYSTEM_CALLS, (double) (calls - callsBefore));
            }
        }
    }
}
