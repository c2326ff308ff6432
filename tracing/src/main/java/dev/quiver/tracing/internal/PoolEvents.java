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

    private static final AtomicInteger POOLS = new AtomicInteger();

    private PoolEvents() {}

    @Name("dev.quiver.PoolStatistics")
    @Label("Pool Statistics")
    @Period("1 s")
    @Category("Quiver")
    @StackTrace(false)
    static final class Figures extends Event {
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

        @Label("Limit")
        @DataAmount
        long limitBytes;

        @Label("Refusals")
        long refusals;

        @Label("Open Child Allocators")
        long openChildAllocators;
    }

    /** Never written. Its period brings the figures as a recording ends, which may be before the first second has passed. */
    @Name("dev.quiver.RecordingEnd")
    @Label("Recording End")
    @Category("Quiver")
    @Period("endChunk")
    static final class Closing extends Event {}

    /** Starts the events, and returns what ends them with a last one. */
    static Runnable register(Session session) {
        int pool = POOLS.incrementAndGet();
        Runnable periodic = () -> emit(new Figures(), session, pool);
        Runnable closing = () -> emit(new Figures(), session, pool);
        FlightRecorder.addPeriodicEvent(Figures.class, periodic);
        FlightRecorder.addPeriodicEvent(Closing.class, closing);
        return () -> {
            closing.run();
            FlightRecorder.removePeriodicEvent(periodic);
            FlightRecorder.removePeriodicEvent(closing);
        };
    }

    private static void emit(Figures event, Session session, int pool) {
        if (event.isEnabled()) {
            PoolStatistics statistics = session.client.statistics();
            event.allocator = session.allocator;
            event.pool = pool;
            event.liveBytes = statistics.liveBytes();
            event.heldBytes = statistics.heldBytes();
            event.peakBytes = statistics.peakBytes();
            event.hugePageBytes = session.hugePageBytes();
            event.allocations = statistics.allocations();
            event.reusedAllocations = statistics.reusedAllocations();
            event.systemCalls = statistics.systemCalls();
            // JFR shows the least long as "N/A".
            event.limitBytes = session.client.limitBytes().orElse(Long.MIN_VALUE);
            event.refusals = session.client.refusals();
            event.openChildAllocators = session.client.openChildren();
            event.commit();
        }
    }
}
