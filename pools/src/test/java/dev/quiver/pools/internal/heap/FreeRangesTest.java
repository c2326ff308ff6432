package dev.quiver.pools.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.BitSet;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FreeRangesTest {
    @Test
    void agreesWithABitmap() {
        Random random = new Random(1);
        FreeRanges ranges = new FreeRanges();
        BitSet free = new BitSet();
        for (int step = 0; step < 5_000; step++) {
            int start = random.nextInt(2_000);
            int boundary = free.get(start) ? free.nextClearBit(start) : free.nextSetBit(start);
            int bytes = Math.min(1 + random.nextInt(30), boundary < 0 ? 30 : boundary - start);
            if (free.get(start)) {
                ranges.remove(start, bytes);
            } else {
                ranges.add(start, bytes);
            }
            free.flip(start, start + bytes);
            ranges.checkInvariants();
            int wanted = 1 + random.nextInt(80);
            int expected = free.nextSetBit(0);
            while (expected >= 0 && free.nextClearBit(expected) - expected < wanted) {
                expected = free.nextSetBit(free.nextClearBit(expected));
            }
            assertThat(ranges.lowestFit(wanted)).isEqualTo(expected);
        }
    }

    @Test
    void refusesToFreeWhatIsFree() {
        FreeRanges ranges = new FreeRanges();
        ranges.add(10, 10);
        assertThatThrownBy(() -> ranges.add(5, 6)).hasMessageContaining("freed once");
        assertThatThrownBy(() -> ranges.add(19, 6)).hasMessageContaining("freed once");
    }
}
