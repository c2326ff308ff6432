package dev.quiver.stress;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.J_Result;

/** A trim, like the idle thread, moves freed buffers from the stripes to the tiers while they are being counted. */
@JCStressTest
@Outcome(id = "1024", expect = Expect.ACCEPTABLE, desc = "Only the live buffer counts")
@State
public class StatisticsDuringTrim {
    private final CountingArena arena = new CountingArena();

    public StatisticsDuringTrim() {
        arena.pool.allocate(1024);
        arena.pool.allocate(CountingArena.MIB).release();
    }

    @Actor
    public void trim() {
        arena.pool.trim();
    }

    @Actor
    public void count(J_Result result) {
        result.r1 = arena.pool.quickStatistics().liveBytes();
    }
}
