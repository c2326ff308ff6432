package dev.quiver.stress;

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
        result.r1 = arena.serves(3 * CountingArena.MIB);
    }

    @Actor
    public void second(III_Result result) {
        result.r2 = arena.serves(3 * CountingArena.MIB);
    }

    @Arbiter
    public void resident(III_Result result) {
        arena.pool.checkInvariants();
        result.r3 = arena.residentMib();
    }
}
