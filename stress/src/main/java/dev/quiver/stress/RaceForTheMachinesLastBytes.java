package dev.quiver.stress;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** Both requests fit under the limit, but the machine can back only one. */
@JCStressTest
@Outcome(
        id = {"1, 0", "0, 1"},
        expect = Expect.ACCEPTABLE,
        desc = "One wins, even before its pages show")
@State
public class RaceForTheMachinesLastBytes {
    private final CountingArena arena = new CountingArena();

    public RaceForTheMachinesLastBytes() {
        arena.memoryBytes = 3 * CountingArena.MIB;
    }

    @Actor
    public void first(II_Result result) {
        result.r1 = arena.serves(2 * CountingArena.MIB);
    }

    @Actor
    public void second(II_Result result) {
        result.r2 = arena.serves(2 * CountingArena.MIB);
    }
}
