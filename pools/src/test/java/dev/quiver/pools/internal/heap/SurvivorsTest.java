package dev.quiver.pools.internal.heap;

import static dev.quiver.pools.internal.heap.Rig.KIB;
import static dev.quiver.pools.internal.heap.Rig.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.spi.Block;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A few buffers outlive their many neighbours. */
class SurvivorsTest {
    private final Rig rig = new Rig();

    @Test
    void smallOnesPinNothingOfTheLargeOnesBetweenThem() {
        rig.open("Arena");
        List<Block> temporaries = new ArrayList<>();
        for (int round = 0; round < 60; round++) {
            temporaries.add(rig.allocate(4 * MIB));
            rig.allocate(128 * KIB);
        }
        temporaries.forEach(rig::release);
        rig.pass(Duration.ofSeconds(7));

        assertThat(rig.heldBytes()).isEqualTo(8 * MIB);
    }

    @ParameterizedTest
    @CsvSource({"128, 16", "300, 5", "1100, 3", "5000, 2"})
    void whatIsFreeBesideThemGoesBackOnceIdle(long kib, int oneIn) {
        rig.open("Arena");
        keepOneIn(oneIn, kib * KIB, 200 * MIB);
        rig.pass(Duration.ofSeconds(7));

        assertThat(rig.system.residentBytes()).isLessThanOrEqualTo(rig.liveBytes * 11 / 10 + 8 * MIB);
    }

    @Test
    void itAlsoGoesBackBeforeThePoolPassesItsPeak() {
        rig.open("Arena");
        keepOneIn(8, 256 * KIB, 200 * MIB);
        Stream.generate(() -> rig.allocate(10 * MIB)).limit(20).forEach(block -> {});

        assertThat(rig.system.peakResidentBytes).isLessThanOrEqualTo(rig.liveBytes * 4 / 3 + 10 * MIB);
    }

    @Test
    void aPageThatWasSplitIsHugeAgainOnceAllOfItHasGoneBack() {
        rig.open("Arena");
        keepOneIn(8, 256 * KIB, 64 * MIB);
        rig.pool.trim();
        Block survivor = rig.blocks.get(4);
        assertThat(rig.system.isHuge(survivor.address())).isFalse();

        List.copyOf(rig.blocks).subList(1, rig.blocks.size()).forEach(rig::release);
        rig.pool.trim();
        keepOneIn(1, 256 * KIB, 64 * MIB);

        assertThat(rig.system.isHuge(survivor.address())).isTrue();
    }

    @Test
    void noPageIsSplitWhereMappingsAreScarce() {
        rig.system.otherMappings = 60_000;
        rig.open("Arena");
        keepOneIn(8, 256 * KIB, 64 * MIB);
        rig.pool.trim();

        assertThat(rig.blocks.subList(1, rig.blocks.size())).allMatch(block -> rig.system.isHuge(block.address()));
    }

    @ParameterizedTest
    @CsvSource({"4, 20, 300", "32, 3, 5000", "128, 8, 40000", "1100, 2, 4", "5000, 2, 40000"})
    void allOfTheLimitThatIsNotLiveCanBeHad(long kib, int oneIn, long nextKib) {
        rig.open("Arena:limit=64m");
        keepOneIn(oneIn, kib * KIB, 60 * MIB);
        while (rig.liveBytes + nextKib * KIB <= 64 * MIB) {
            rig.adopt(rig.pool.allocate(nextKib * KIB), nextKib * KIB, nextKib * KIB);
        }
        rig.pool.checkInvariants();

        assertThat(rig.system.peakResidentBytes).isLessThanOrEqualTo(64 * MIB);
        rig.system.live.clear();
        rig.blocks.forEach(Block::release);
        rig.pool.trim();
        assertThat(rig.pool.quickStatistics().liveBytes() + rig.heldBytes()).isZero();
    }

    /** Without the rig's checks at each of so many steps. */
    private void keepOneIn(int oneIn, long bytes, long totalBytes) {
        List<Block> all = new ArrayList<>();
        while ((all.size() + 1) * bytes <= totalBytes) {
            all.add(rig.pool.allocate(bytes));
            rig.system.write(all.get(all.size() - 1).address(), bytes);
        }
        for (int index = 0; index < all.size(); index++) {
            if (index % oneIn == 0) {
                rig.adopt(all.get(index), bytes, 0);
            } else {
                all.get(index).release();
            }
        }
        rig.pool.checkInvariants();
    }
}
