package dev.quiver.stress;

import dev.quiver.internal.os.RawMemory;
import dev.quiver.internal.settings.Settings;
import dev.quiver.pools.internal.arena.ArenaProvider;
import dev.quiver.spi.Block;
import dev.quiver.spi.Pool;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** On real memory: both threads stamp blocks, free each other's, and now and then trim. */
@JCStressTest
@Outcome(id = "1, 1", expect = Expect.ACCEPTABLE, desc = "Every stamp is intact")
@State
public class NoBlockIsSharedOrPurged {
    /** The odd limit makes the pool grow and shrink in 64 KiB steps, so that trims are cheap and find something. */
    private static final Pool POOL =
            new ArenaProvider().create(Settings.DEFAULTS.withSpec("Arena:pages=small:limit=31m:idle=0"));

    private static final long[] SIZES = {64, 64, 32 << 10, 68 << 10};
    private static final AtomicReference<Stamped> PASSED = new AtomicReference<>(stamped());

    private record Stamped(Block block, long stamp) {}

    @Actor
    public void first(II_Result result) {
        result.r1 = swap();
    }

    @Actor
    public void second(II_Result result) {
        result.r2 = swap();
        if (ThreadLocalRandom.current().nextInt(16) == 0) {
            POOL.trim();
        }
    }

    private static int swap() {
        Stamped theirs = PASSED.getAndSet(stamped());
        boolean intact = RawMemory.getLong(theirs.block().address()) == theirs.stamp();
        theirs.block().release();
        return intact ? 1 : 0;
    }

    private static Stamped stamped() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        Stamped stamped = new Stamped(POOL.allocate(SIZES[random.nextInt(SIZES.length)]), random.nextLong());
        RawMemory.putLong(stamped.block().address(), stamped.stamp());
        return stamped;
    }
}
