package dev.quiver.bench.alloc;

import dev.quiver.QuiverAllocator;
import dev.quiver.bench.runner.Contender;
import dev.quiver.bench.runner.Facts;
import dev.quiver.internal.ArrowInternals;
import dev.quiver.internal.PoolManager;
import dev.quiver.internal.Settings;
import dev.quiver.pools.internal.arena.ArenaProvider;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/** The one root allocator that all threads of a benchmark use, as they would in a server. */
@State(Scope.Benchmark)
public class SharedRoot {
    static final String NOTHING = "nothing";
    static final String SYSTEM_CALLS = "systemCalls";

    @Param({NOTHING, "Arena"})
    public String allocator;

    RootAllocator root;
    private @Nullable NothingPool nothing;
    private long callsBefore;

    @Setup
    public void open() {
        if (allocator.equalsIgnoreCase(NOTHING)) {
            ArrowInternals.initializeArrow();
            NothingPool pool = new NothingPool(new ArenaProvider().create(Settings.DEFAULTS));
            root = ArrowInternals.construct(RootAllocator::new, PoolManager.factory(pool));
            nothing = pool;
        } else {
            root = Contender.of(allocator).open();
        }
    }

    @Setup(Level.Iteration)
    public void countFrom() {
        callsBefore = systemCalls();
    }

    @TearDown(Level.Iteration)
    public void reportCalls(IterationParams iteration) {
        long calls = systemCalls();
        // Arrow's own managers count none, which is not the same as making none.
        if (iteration.getType() == IterationType.MEASUREMENT && calls > 0) {
            Facts.report(SYSTEM_CALLS, (double) (calls - callsBefore));
        }
    }

    void prepareThread(long mostBytes) {
        if (nothing != null) {
            nothing.prepare(mostBytes);
        }
    }

    private long systemCalls() {
        return root instanceof QuiverAllocator quiver ? quiver.statistics().systemCalls() : 0;
    }
}
