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
final class PoolEvents {
    private static final String NAME = "dev.quiver.PoolStatistics";
    private static final String LABEL = "Pool Statistics";
    private static final AtomicInteger POOLS = new AtomicInteger();

    private PoolEvents() {}

    @Category("Quiver")
    @StackTrace(false)
    abstract static class Figures extends Event {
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
    }

    @Name(NAME)
    @Label(LABEL)
    @Period("1 s")
    static final class Periodic extends Figures {}

    /** The same event as a recording ends, which may be before the first second has passed. */
    @Name(NAME)
    @Label(LABEL)
    @Period("endChunk")
    static final class Closing extends Figures {}

    /** Starts the events, and returns what ends them with a last one. */
    static Runnable register(Session session) {
        int pool = POOLS.incrementAndGet();
        Runnable periodic = () -> emit(new Periodic(), session, pool);
        Runnable closing = () -> emit(new Closing(), session, pool);
        FlightRecorder.addPeriodicEvent(Periodic.class, periodic);
        FlightRecorder.addPeriodicEvent(Closing.class, closing);
        return () -> {
            closing.run();
            FlightRecorder.removePeriodicEvent(periodic);
            FlightRecorder.removePeriodicEvent(closing);
        };
    }

    private static void emit(Figures event, Session session, int pool) {
        if (event.isEnabled()) {
            PoolStatistics statistics = session.statistics();
            event.allocator = session.allocator();
            event.pool = pool;
            event.liveBytes = statistics.liveBytes();
            event.heldBytes = statistics.heldBytes();
            event.peakBytes = statistics.peakBytes();
            event.hugePageBytes = session.hugePageBytes();
            event.allocations = statistics.allocations();
            event.reusedAllocations = statistics.reusedAllocations();
            event.systemCalls = statistics.systemCalls();
            event.commit();
        }
    }
}
