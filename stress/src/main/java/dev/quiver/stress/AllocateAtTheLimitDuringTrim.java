package dev.quiver.stress;

import dev.quiver.spi.Block;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

@JCStressTest
@Outcome(id = "1, 4", expect = Expect.ACCEPTABLE, desc = "Memory in transit causes no refusal, and ends up resident")
@State
public class AllocateAtTheLimitDuringTrim {
    private final CountingArena arena = new CountingArena();

    public AllocateAtTheLimitDuringTrim() {
        Block small = arena.pool.allocate(1024);
        arena.pool.allocate(CountingArena.MIB).release();
        small.release();
    }

    @Actor
    public void allocate(II_Result result) {
        result.r1 = arena.serves(4 * CountingArena.MIB);
    }

    @Actor
    public void trim() {
        arena.pool.trim();
    }

    @Arbiter
    public void resident(II_Result result) {
        arena.pool.checkInvariants();
        result.r2 = arena.residentMib();
    }
}
