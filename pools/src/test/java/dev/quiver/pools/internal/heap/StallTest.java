package dev.quiver.pools.internal.heap;

import static dev.quiver.pools.internal.heap.Rig.KIB;
import static dev.quiver.pools.internal.heap.Rig.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.pools.internal.heap.slab.Chunk;
import dev.quiver.spi.Block;
import dev.quiver.spi.Hint;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A thread that waited behind another's system call would hang these, and their timeout is what fails them. */
@Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StallTest {
    private final Rig rig = new Rig();

    @ParameterizedTest
    @CsvSource({
        "Arena, reserve adviseHuge commit populate move availableBytes purge decommit unmap",
        "Arena:pages=hugetlb, mapHugetlb populate unmap",
        "Direct, availableBytes purge"
    })
    void otherThreadsUseThePoolDuringEverySystemCall(String spec, String calls) {
        rig.system.hugetlbBytes = Long.MAX_VALUE;
        rig.open(spec);
        Thread caller = Thread.currentThread();
        List<String> stalled = new ArrayList<>();
        rig.system.during = call -> {
            if (Thread.currentThread() == caller) {
                stalled.add(call);
                CompletableFuture.runAsync(this::useThePool, work -> new Thread(work).start())
                        .join();
            }
        };
        rig.pool.allocate(KIB).release();
        Block last = rig.pool.allocate(4 * MIB);
        for (long bytes = 8 * MIB; bytes <= 64 * MIB; bytes *= 2) {
            Block next = rig.pool.allocate(bytes);
            last.release();
            last = next;
        }
        last.release();
        Block growing = rig.pool.allocate(MIB, Hint.GROWING);
        growing.grow(16 * MIB);
        growing.release();
        rig.pool.trim();
        // What the other thread frees would keep the extents in use for ever.
        rig.system.during = call -> {
            stalled.add(call);
            rig.pool.quickStatistics();
        };
        rig.pool.trim();
        rig.pool.close();
        rig.pool.checkInvariants();
        assertThat(stalled).contains(calls.split(" "));
        assertThat(rig.heldBytes()).isZero();
    }

    @Test
    void largeCallsComeInSlices() {
        rig.open("Arena:pretouch=true");
        Block block = rig.allocate(1024 * MIB);
        assertThat(rig.system.longestCallBytes).isEqualTo(2 * MIB);
        rig.release(block);
        rig.pool.trim();
        assertThat(rig.system.longestCallBytes).isEqualTo(32 * MIB);
    }

    @Test
    void threadsThatNeedOneSlabDoNotAddAFullOneEach() {
        rig.open("Arena");
        List<Block> live = new ArrayList<>();
        rig.system.during = call -> {
            rig.system.during = later -> {};
            for (int thread = 0; thread < 8; thread++) {
                live.add(rig.pool.allocate(40 * KIB));
            }
        };
        rig.pool.allocate(40 * KIB);
        assertThat(live.get(7).address() - live.get(0).address()).isEqualTo(7 * 40 * KIB);
        assertThat(live.stream().map(block -> ((Chunk) block).span.bytes)).containsOnly(40 * KIB);
    }

    @Test
    void quickStatisticsDoNotWalkThePageTables() {
        rig.open("Arena").allocate(10 * MIB);
        List<String> asked = new ArrayList<>();
        rig.system.during = asked::add;
        assertThat(rig.pool.quickStatistics().heldBytes()).isEqualTo(10 * MIB);
        assertThat(asked).isEmpty();
        assertThat(rig.pool.statistics().hugePageBytes()).isEqualTo(10 * MIB);
    }

    /** The same small class as the caller's, another, and a span. */
    private void useThePool() {
        for (long bytes : new long[] {KIB, 40 * KIB, 3 * MIB}) {
            rig.pool.allocate(bytes).release();
        }
        rig.pool.quickStatistics();
    }
}
