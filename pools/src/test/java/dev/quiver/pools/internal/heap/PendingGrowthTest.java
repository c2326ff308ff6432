package dev.quiver.pools.internal.heap;

import static dev.quiver.pools.internal.heap.Rig.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.quiver.spi.Block;
import dev.quiver.spi.PoolExhaustedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Growth against the memory that the machine or container has left. */
class PendingGrowthTest {
    private final Rig rig = new Rig();

    @BeforeEach
    void leaveOneGibibyte() {
        rig.system.memoryBytes = 1024 * MIB;
    }

    @ParameterizedTest
    @ValueSource(strings = {"Arena", "Direct"})
    void moreThanThereIsIsRefusedAndNotTouched(String spec) {
        rig.open(spec);
        assertThatThrownBy(() -> rig.allocate(1100 * MIB)).hasMessageContaining("only 1 GiB is available");
        assertThat(rig.system.calls).isEmpty();
        assertThat(rig.pool.statistics().peakBytes()).isZero();
    }

    @ParameterizedTest
    @ValueSource(longs = {4096, 300_000, 5 * MIB})
    void growthOfAnySizeStopsShortOfTheEnd(long bytes) {
        rig.system.memoryBytes = 21 * MIB;
        rig.open("Arena");
        assertThatThrownBy(() -> {
                    for (long total = 0; total < 64 * MIB; total += bytes) {
                        rig.allocate(bytes);
                    }
                })
                .isInstanceOf(PoolExhaustedException.class);
        assertThat(rig.system.peakResidentBytes).isEqualTo(20 * MIB);
        rig.releaseAll();
        rig.allocate(20 * MIB);
    }

    @Test
    void ofFourRequestsThatAreBeingPopulatedThreeAreRefused() {
        rig.open("Arena:pretouch=true");
        List<Boolean> granted = new ArrayList<>();
        rig.system.during = call -> {
            if (call.equals("populate")) {
                rig.system.during = later -> {};
                for (int thread = 0; thread < 3; thread++) {
                    granted.add(isGrantedToAnotherThread(600 * MIB));
                }
            }
        };
        rig.pool.allocate(600 * MIB);
        assertThat(granted).containsExactly(false, false, false);
        assertThat(isGrantedToAnotherThread(400 * MIB)).isTrue();
    }

    @Test
    void aBufferThatIsBeingWrittenCountsOnce() {
        rig.open("Arena");
        Block block = rig.allocate(600 * MIB, 300 * MIB);
        assertThat(isGrantedToAnotherThread(600 * MIB)).isFalse();
        assertThat(isGrantedToAnotherThread(400 * MIB)).isTrue();
        assertThatThrownBy(() -> rig.allocate(600 * MIB)).hasMessageContaining("other threads are taking 398 MiB");
        rig.release(block);
        assertThat(isGrantedToAnotherThread(600 * MIB)).isTrue();
    }

    @Test
    void aBufferThatStaysUnwrittenStopsCounting() {
        rig.open("Arena");
        for (int vector = 0; vector < 4; vector++) {
            rig.allocate(600 * MIB, 1);
        }
        assertThat(isGrantedToAnotherThread(600 * MIB)).isFalse();
        rig.pass(Duration.ofSeconds(3));
        assertThat(isGrantedToAnotherThread(600 * MIB)).isTrue();
    }

    @Test
    void idlePagesCountAsRoom() {
        rig.open("Arena");
        Block first = rig.allocate(600 * MIB);
        rig.allocate(MIB);
        rig.release(first);
        rig.allocate(1000 * MIB);
        assertThat(rig.system.peakResidentBytes).isLessThanOrEqualTo(1024 * MIB);
    }

    @Test
    void withoutPretouchNothingIsAsked() {
        rig.open("Arena:pretouch=false").allocate(2048 * MIB, 1);
        assertThat(rig.heldBytes()).isEqualTo(2048 * MIB);
    }

    private boolean isGrantedToAnotherThread(long bytes) {
        return CompletableFuture.supplyAsync(
                        () -> {
                            try {
                                rig.pool.allocate(bytes);
                                return true;
                            } catch (PoolExhaustedException e) {
                                return false;
                            }
                        },
                        work -> new Thread(work).start())
                .join();
    }
}
