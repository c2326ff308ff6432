package dev.quiver.stress;

import dev.quiver.Quiver;
import dev.quiver.internal.Intent;
import dev.quiver.spi.Hint;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** On real memory: a buffer is doubled and overwritten, as by a vector, while another allocator's holder reads and releases it. */
@JCStressTest
@Outcome(id = "0, 1", expect = Expect.ACCEPTABLE, desc = "Copied, and the holder saw the old value")
@Outcome(id = "1, 1", expect = Expect.ACCEPTABLE, desc = "Grown in place, once the holder had seen the old value")
@State
public class GrowWhileAnotherLetsGo {
    private static final long BYTES = 64 << 10;
    private static final BufferAllocator OWN =
            Quiver.builder().allocator("Arena:pretouch=false").build();
    private static final BufferAllocator OTHER = OWN.newChildAllocator("other", 0, Long.MAX_VALUE);

    /** Made by the actor, since the harness makes more states at once than there are ranges. */
    private volatile @Nullable ArrowBuf shared;

    @Actor
    public void grow(II_Result result) {
        Intent.declare(OWN, Hint.GROWING_SPARSE, "", null, null);
        try (ArrowBuf old = OWN.buffer(BYTES)) {
            old.setLong(0, 1);
            shared = old.getReferenceManager().retain(old, OTHER);
            Intent intent = Intent.declare(OWN, Hint.GROWING_SPARSE, "", old, null);
            try (ArrowBuf larger = OWN.buffer(2 * BYTES)) {
                intent.fulfil(larger);
                larger.setLong(0, 2);
                result.r1 = intent.isInPlace() ? 1 : 0;
            }
        }
    }

    @Actor
    public void hold(II_Result result) {
        ArrowBuf held = shared;
        for (; held == null; held = shared) {
            Thread.onSpinWait();
        }
        result.r2 = (int) held.getLong(0);
        held.close();
    }
}
