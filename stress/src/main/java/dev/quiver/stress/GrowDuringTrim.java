package dev.quiver.stress;

import dev.quiver.spi.Block;
import dev.quiver.spi.Hint;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** A trim returns the idle end of a range while its buffer grows into it. */
@JCStressTest
@Outcome(id = "1, 4", expect = Expect.ACCEPTABLE, desc = "It grows, and all of it is resident")
@State
public class GrowDuringTrim {
    private final CountingArena arena = new CountingArena();
    private final Block block;

    public GrowDuringTrim() {
        arena.pool.allocate(4 * CountingArena.MIB, Hint.GROWING).release();
        block = arena.pool.allocate(2 * CountingArena.MIB, Hint.GROWING);
    }

    @Actor
    public void grow(II_Result result) {
        result.r1 = block.grow(4 * CountingArena.MIB) ? 1 : 0;
    }

    @Actor
    public void trim() {
        arena.pool.trim();
    }

    @Arbiter
    public void after(II_Result result) {
        arena.pool.checkInvariants();
        result.r2 = arena.residentMib();
    }
}
