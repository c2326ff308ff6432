package dev.quiver.stress;

import dev.quiver.pools.ByteBufferPool;
import dev.quiver.pools.PooledBuffer;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

@JCStressTest
@Outcome(
        id = {"1, 0", "0, 1"},
        expect = Expect.ACCEPTABLE,
        desc = "One release counts, and the other throws")
@State
public class RaceToRelease {
    private static final ByteBufferPool POOL = ByteBufferPool.create();

    private final PooledBuffer buffer = POOL.acquire(64);

    @Actor
    public void first(II_Result result) {
        result.r1 = release();
    }

    @Actor
    public void second(II_Result result) {
        result.r2 = release();
    }

    private int release() {
        try {
            buffer.close();
            return 1;
        } catch (IllegalStateException e) {
            return 0;
        }
    }
}
