package dev.quiver.pools.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.spi.Block;
import dev.quiver.spi.Hint;
import dev.quiver.spi.PoolExhaustedException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;

/**
 * A seeded walk in which every allocation, growth, trim and tick is tried with no room, then with room for one more step, and so
 * on until it gets through. A release happens once, so it is struck at a random step. Runs under {@link Faults.Loader}.
 */
public final class FaultyWalk implements BiFunction<String, Boolean, Integer> {
    private final Rig rig = new Rig();
    private final Random random = new Random(11);
    private boolean ofStack;
    private int strikes;

    /** Returns how many operations were struck. */
    @Override
    public Integer apply(String spec, Boolean ofStack) {
        this.ofStack = ofStack;
        rig.system.hugetlbBytes = 20 * Rig.MIB;
        rig.open(spec);

        for (int step = 0; step < 250; step++) {
            int dice = random.nextInt(100);
            if (dice < 2) {
                atEachStep(rig.pool::trim);
            } else if (dice < 4) {
                atEachStep(rig.pool::quickStatistics);
            } else if (dice < 8) {
                rig.pass(Duration.ofSeconds(2));
                atEachStep(() -> rig.tick());
            } else if (random.nextInt(30) < rig.blocks.size()) {
                release();
            } else if (dice < 30 && !rig.blocks.isEmpty()) {
                Block last = rig.blocks.get(rig.blocks.size() - 1);
                grow(last, 2 * rig.sizeOf(last));
            } else {
                allocate(random.nextInt(1 << (dice % 2 == 0 ? 24 : 10 + random.nextInt(12))));
            }
        }
        // Enough of one size to overflow a stripe.
        for (int i = 0; i < 40; i++) {
            allocate(64 * Rig.KIB);
        }
        while (rig.blocks.size() > 10) {
            release();
        }
        atEachStep(rig.pool::close);
        while (!rig.blocks.isEmpty()) {
            release();
        }
        rig.pool.trim();
        assertThat(rig.heldBytes()).isZero();
        assertThat(rig.system.mappings).isEmpty();
        return strikes;
    }

    private void grow(Block block, long bytes) {
        boolean[] grown = {false};
        atEachStep(() -> {
            grown[0] = block.grow(bytes);
        });
        if (grown[0]) {
            rig.forget(block);
            rig.adopt(block, bytes, bytes);
        }
        rig.checkLiveBytes();
    }

    private void allocate(long bytes) {
        Block[] got = new Block[1];
        Hint hint = random.nextBoolean() ? null : List.of(Hint.values()).get(random.nextInt(3));
        for (int room = 0; got[0] == null; room++) {
            try {
                within(room, () -> got[0] = hint == null ? rig.pool.allocate(bytes) : rig.pool.allocate(bytes, hint));
            } catch (PoolExhaustedException e) {
                return;
            }
            if (got[0] != null) {
                rig.adopt(got[0], bytes, random.nextBoolean() ? bytes : bytes / 8);
            }
            rig.checkLiveBytes();
        }
    }

    private void release() {
        release(rig.blocks.get(random.nextInt(rig.blocks.size())));
    }

    private void release(Block block) {
        rig.forget(block);
        // With less stack than this, the call itself fails, and that no callee can help.
        int room = ofStack
                ? 3 + random.nextInt(random.nextBoolean() ? 16 : 100)
                : random.nextInt(random.nextBoolean() ? 2 : 30);
        assertThat(within(room, block::release)).as("a release gets through").isTrue();
        rig.checkLiveBytes();
    }

    private void atEachStep(Runnable operation) {
        for (int room = 0; !within(room, operation); room++) {
            rig.checkLiveBytes();
        }
    }

    private boolean within(int room, Runnable operation) {
        if (ofStack) {
            Faults.leaveStack(room, random.nextInt());
        } else {
            Faults.leaveObjects(room);
        }
        try {
            operation.run();
            return true;
        } catch (VirtualMachineError e) {
            return false;
        } finally {
            strikes += Faults.lift() ? 1 : 0;
            rig.pool.checkInvariants();
        }
    }
}
