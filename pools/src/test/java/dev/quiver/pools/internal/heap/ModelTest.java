package dev.quiver.pools.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.PoolStatistics;
import dev.quiver.spi.Block;
import dev.quiver.spi.Hint;
import dev.quiver.spi.PoolExhaustedException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeded walks over every operation. The rig and the fake system check each step. */
class ModelTest {
    private static final ClassLoader FAULTY = new Faults.Loader();

    @ParameterizedTest
    @CsvSource({
        "Arena, true",
        "Arena:limit=32m, true",
        "Arena:pretouch=false, true",
        "Arena:pretouch=true, true",
        "Arena:pretouch=true:limit=32m, true",
        "Arena:pretouch=true:limit=5m, true",
        "Arena:pages=small:limit=48m:reserve=16m, true",
        "Arena:pretouch=true:pages=hugetlb:limit=64m, true",
        "Arena:pretouch=true:limit=32m, false",
        "Arena:limit=32m, false"
    })
    void writtenBytesStayResidentAndNothingElseIsKept(String spec, boolean pageControl) {
        for (int seed = 0; seed < 2; seed++) {
            Rig rig = new Rig();
            rig.system.whyNoPageControl = pageControl ? null : "this is Windows";
            rig.system.hugetlbBytes = 200 * Rig.MIB;
            rig.open(spec);
            Random random = new Random(seed);
            for (int step = 0; step < 1_000; step++) {
                step(rig, random);
                PoolStatistics statistics = rig.pool.quickStatistics();
                assertThat(rig.system.residentBytes())
                        .isBetween(spec.contains("=true") ? statistics.heldBytes() : 0, statistics.heldBytes());
                assertThat(statistics.liveBytes())
                        .isBetween(rig.liveBytes, rig.liveBytes * 5 / 4 + 64L * rig.blocks.size());
                assertThat(statistics.systemCalls())
                        .isEqualTo(rig.system.calls.stream()
                                .filter(call -> !call.equals("touch"))
                                .count());
            }
            assertAllReturned(rig);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "Arena, false",
        "Arena, true",
        "Arena:limit=32m:reserve=4m, false",
        "Arena:limit=32m:reserve=4m, true",
        "Arena:pages=hugetlb:pretouch=true, false",
        "Direct:limit=6m, false",
        "Direct:limit=6m, true"
    })
    @SuppressWarnings("unchecked")
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void runningOutOfHeapOrStackAtAnyStepLosesNothing(String spec, boolean ofStack) throws Exception {
        Object walk =
                FAULTY.loadClass(FaultyWalk.class.getName()).getConstructor().newInstance();
        assertThat(((BiFunction<String, Boolean, Integer>) walk).apply(spec, ofStack))
                .isGreaterThan(1_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Arena", "Arena:limit=32m:reserve=4m", "Arena:pages=hugetlb", "Direct:limit=16m"})
    void aFailureOfAnyOneSystemCallLosesNothing(String spec) {
        int calls = walkFailingAt(spec, -1);
        assertThat(calls).isGreaterThan(5);
        for (int failing = 1; failing <= calls; failing++) {
            walkFailingAt(spec, failing);
        }
    }

    @Test
    void aSystemThatOftenFailsLosesNothing() {
        Rig rig = Rig.of("Arena:limit=64m");
        Random random = new Random(7);
        List<String> calls = rig.system.calls;
        // Where even the addresses of an extent that could not be committed stay, there is nothing more to try.
        rig.system.fails = call -> random.nextInt(3) == 0
                && !(call.equals("unmap") && calls.get(calls.size() - 2).equals("commit"));
        for (int step = 0; step < 3_000; step++) {
            step(rig, random);
        }
        rig.system.fails = call -> false;
        assertAllReturned(rig);
    }

    @Test
    void aHoleThatAFailedMoveLeavesIsNeverHandedOut() {
        Rig rig = Rig.of("Arena");
        rig.system.failedMovesUnmap = true;
        rig.system.fails = "move"::equals;
        Block first = rig.allocate(20 * Rig.MIB);
        rig.allocate(Rig.MIB);
        rig.release(first);
        for (int i = 0; i < 20; i++) {
            // The fake system fails the test on a write to the hole.
            rig.system.write(rig.pool.allocate((40L - i) * Rig.MIB).address(), (40L - i) * Rig.MIB);
        }
        assertThat(rig.system.calls).containsOnlyOnce("move");
    }

    private static int walkFailingAt(String spec, int failing) {
        Rig rig = new Rig();
        rig.system.hugetlbBytes = 20 * Rig.MIB;
        rig.system.fails = call -> rig.system.calls.size() == failing;
        try {
            rig.open(spec);
        } catch (PoolExhaustedException e) {
            assertThat(e).hasMessageContaining("quiver.reserve");
            assertThat(rig.system.mappings).isEmpty();
            return 0;
        }
        Random random = new Random(3);
        for (int step = 0; step < 120; step++) {
            step(rig, random);
        }
        assertAllReturned(rig);
        return rig.system.calls.size();
    }

    /** Closes with blocks live, which the fake system would see unmapped, and then releases them. */
    private static void assertAllReturned(Rig rig) {
        rig.pool.close();
        rig.releaseAll();
        // Once more for a munmap that failed at the very end.
        rig.pool.trim();
        assertThat(rig.heldBytes()).isZero();
        assertThat(rig.system.mappings).isEmpty();
    }

    private static void step(Rig rig, Random random) {
        int dice = random.nextInt(100);
        if (dice < 2) {
            rig.pool.trim();
        } else if (dice < 6) {
            rig.pass(Duration.ofSeconds(random.nextInt(8)));
        } else if (random.nextInt(80) < rig.blocks.size()) {
            rig.release(rig.blocks.get(random.nextInt(rig.blocks.size())));
        } else {
            try {
                long bytes = random.nextInt(1 << (4 + random.nextInt(22)));
                Hint hint = List.of(Hint.values()).get(random.nextInt(3));
                if (dice < 30 && !rig.blocks.isEmpty()) {
                    Block block = rig.blocks.get(rig.blocks.size() - 1);
                    rig.grow(block, rig.sizeOf(block) + 1 + bytes, hint);
                } else if (dice < 50) {
                    rig.allocate(bytes, hint.isSparse() ? bytes / 8 : bytes, hint);
                } else {
                    rig.allocate(bytes, dice % 3 == 0 ? bytes / 8 : bytes);
                }
            } catch (PoolExhaustedException e) {
                assertThat(e).hasMessageContaining("cannot allocate");
            }
        }
    }
}
