package dev.quiver.pools.internal.heap.range;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.quiver.internal.os.SystemCallException;
import dev.quiver.internal.pool.Cap;
import dev.quiver.pools.internal.Machine;
import dev.quiver.pools.internal.heap.FakeSystem;
import dev.quiver.pools.internal.heap.base.Holdings;
import dev.quiver.pools.internal.heap.range.FreeRanges.Node;
import java.util.BitSet;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FreeRangesTest {
    private static final int REGION_BYTES = 500;

    private final FreeRanges ranges = new FreeRanges();

    @Test
    void agreesWithABitmap() throws SystemCallException {
        Random random = new Random(1);
        Region[] regions = {region(0), region(1), region(2), region(3)};
        // One bit between regions is never free, so that no range runs from one into the next.
        int stride = REGION_BYTES + 1;
        BitSet free = new BitSet();
        for (int step = 0; step < 5_000; step++) {
            Region region = regions[random.nextInt(regions.length)];
            int offset = random.nextInt(REGION_BYTES);
            int start = region.slot * stride + offset;
            int boundary = free.get(start) ? free.nextClearBit(start) : free.nextSetBit(start);
            int bytes = Math.min(1 + random.nextInt(30), boundary < 0 ? 30 : boundary - start);
            bytes = Math.min(bytes, REGION_BYTES - offset);
            assertThat(ranges.isFree(region, offset, bytes)).isEqualTo(free.get(start));
            if (free.get(start)) {
                ranges.remove(region, offset, bytes);
            } else {
                ranges.add(new Node(region, offset, bytes));
            }
            free.flip(start, start + bytes);
            ranges.checkInvariants();
            int wanted = 1 + random.nextInt(80);
            int expected = free.nextSetBit(0);
            while (expected >= 0 && free.nextClearBit(expected) - expected < wanted) {
                expected = free.nextSetBit(free.nextClearBit(expected));
            }
            Node fit = ranges.lowestFit(wanted);
            assertThat(fit == null ? -1 : (long) fit.region.slot * stride + fit.offset)
                    .isEqualTo(expected);
        }
    }

    @Test
    void refusesToFreeWhatIsFree() throws SystemCallException {
        Region region = region(0);
        ranges.add(new Node(region, 10, 10));
        assertThatThrownBy(() -> ranges.add(new Node(region, 5, 6))).hasMessageContaining("freed once");
        assertThatThrownBy(() -> ranges.add(new Node(region, 19, 6))).hasMessageContaining("freed once");
    }

    private static Region region(int slot) throws SystemCallException {
        Extent extent = MappedExtent.of(new Machine(new FakeSystem(), notice -> {}), REGION_BYTES);
        return new Region(extent, Zone.LARGE, slot, 0, new Holdings(new Cap(Long.MAX_VALUE, null)));
    }
}
