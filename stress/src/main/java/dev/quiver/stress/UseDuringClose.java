package dev.quiver.stress;

import dev.quiver.spi.Block;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.III_Result;

@JCStressTest
@Outcome(
        id = {"1, 0, 0", "-1, 0, 0"},
        expect = Expect.ACCEPTABLE,
        desc = "Served and mapped, or refused; nothing stays")
@State
public class UseDuringClose {
    private final CountingArena arena = new CountingArena();
    private final Block earlier = arena.pool.allocate(CountingArena.MIB);

    @Actor
    public void use(III_Result result) {
        earlier.release();
        try {
            Block block = arena.pool.allocate(1024);
            result.r1 = arena.residentMib() > 0 && arena.mappings.get() > 0 ? 1 : 0;
            block.release();
        } catch (IllegalStateException e) {
            result.r1 = -1;
        }
    }

    @Actor
    public void close() {
        arena.pool.close();
    }

    @Arbiter
    public void left(III_Result result) {
        arena.pool.checkInvariants();
        result.r2 = arena.mappings.get();
        result.r3 = arena.residentMib();
    }
}
