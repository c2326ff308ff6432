package dev.quiver.stress;

import dev.quiver.spi.PoolExhaustedException;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.III_Result;

@JCStressTest
@Outcome(
        id = {"1, 0, 4", "0, 1, 4"},
        expect = Expect.ACCEPTABLE,
        desc = "One wins, and the limit holds")
@State
public class RaceForTheLastBytes {
    private final CountingArena arena = new CountingArena();

    @Actor
    public void first(III_Result result) {
        result.r1 = allocate();
    }

    @Actor
    public void second(III_Result result) {
        result.r2 = allocate();
    }

    @Arbiter
    public void resident(III_Result result) {
        arena.pool.checkInvariants();
        result.r3 = arena.residentMib();
    }

    private int allocate() {
        try {
            arena.pool.allocate(3 * CountingArena.MIB);
            return 1;
        } catch (PoolExhaustedException e) {
            return 0;
        }
    }
}
