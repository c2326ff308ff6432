package dev.quiver.bench.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LimitSearchTest {
    @Test
    void theLimitFitsAndIsWithinAUnitOrOnePercentOfTheLeast() throws Exception {
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            long live = 1 + random.nextLong(1L << random.nextInt(36));
            long least = 1 + random.nextLong(1L << random.nextInt(36));
            long held = random.nextLong(1L << random.nextInt(36));

            long found = LimitSearch.smallest(live, held, Long.MAX_VALUE, limit -> limit >= least);

            assertThat(found).isBetween(least, least + Math.max(live < 16 << 20 ? 4096 : 1 << 20, least / 100));
        }
    }

    @Test
    void aPoolThatKeepsNothingIdleTakesThreeReplays() throws Exception {
        List<Long> tried = new ArrayList<>();

        long found =
                LimitSearch.smallest(1 << 20, 1 << 30, Long.MAX_VALUE, limit -> tried.add(limit) && limit >= 1 << 30);

        assertThat(found).isEqualTo(1 << 30);
        assertThat(tried).hasSize(3);
    }

    @Test
    void theSearchEndsWhereNothingFits() {
        assertThatIOException().isThrownBy(() -> LimitSearch.smallest(1, 1, 1 << 30, limit -> false));
    }
}
