package dev.quiver.tracing.internal;

import dev.quiver.PoolStatistics;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;

/** The {@code jfr} tracer: a pool's statistics, once a second while a recording runs. */
@Name("dev.quiver.PoolStatistics")
@Label("Pool Statistics")
@Category("Quiver")
@Period("1 s")
@StackTrace(false)
final class PoolEvent extends Event {
    private static final AtomicInteger POOLS = new AtomicInteger();

    @Label("Allocator")
    String allocator = "";

    @Label("Pool")
    int pool;

    @Label("Live")
    @DataAmount
    long liveBytes;

    @Label("Held")
    @DataAmount
    long heldBytes;

    @Label("Peak Held")
    @DataAmount
    long peakBytes;

    @Label("In Huge Pages")
    @DataAmount
    long hugePageBytes;

    @Label("Allocations")
    long allocations;

    @Label("Reused Allocations")
    long reusedAllocations;

    @Label("System Calls")
    long systemCalls;

    /** Starts the events, and returns what ends them with a last one, so that a short program leaves its figures. */
    static Runnable register(Session session) {
        int pool = POOLS.incrementAndGet();
        Runnable hook = () -> emit(session, pool);
        FlightRecorder.addPeriodicEvent(PoolEvent.class, hook);
        return () -> {
            hook.run();
            FlightRecorder.removePeriodicEvent(hook);
        };
    }

    private static void emit(Session session, int pool) {
        PoolEvent event = new PoolEvent();
        if (event.isEnabled()) {
            PoolStatistics statistics = session.statistics();
            event.allocator = session.allocator();
            event.pool = pool;
            event.liveBytes = statistics.liveBytes();
            event.heldBytes = statistics.heldBytes();
            event.peakBytes = statistics.peakBytes();
            event.hugePageBytes = statistics.hugePageBytes();
            event.allocations = statistics.allocations();
            event.reusedAllocations = statistics.reusedAllocations();
            event.systemCalls = statistics.systemCalls();
            event.commit();
        }
    }
}
