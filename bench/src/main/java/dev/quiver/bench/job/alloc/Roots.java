package dev.quiver.bench.job.alloc;

import dev.quiver.QuiverAllocator;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Facts;
import dev.quiver.internal.PoolManager;
import dev.quiver.internal.Settings;
import dev.quiver.internal.arrow.ArrowInternals;
import dev.quiver.pools.internal.arena.ArenaProvider;
import java.util.concurrent.atomic.LongAdder;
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
    public static final String OWN_RATE = "ownBuffers";
    public static final String FLOOR_RATE = "floorBuffers";
    public static final String RATIO = "ratio";
    public static final String SYSTEM_CALLS = "systemCalls";

    @Param("Arena")
    public String allocator;

    final LongAdder ownBuffers = new LongAdder();
    final LongAdder floorBuffers = new LongAdder();
    QuiverAllocator own;
    RootAllocator floor;
    NothingPool nothing;
    private long callsBefore;

    @Setup
    public void open() {
        own = Contender.of(allocator).open();
        nothing = new NothingPool(new ArenaProvider().create(Settings.DEFAULTS));
        floor = ArrowInternals.root(PoolManager.factory(nothing));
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
