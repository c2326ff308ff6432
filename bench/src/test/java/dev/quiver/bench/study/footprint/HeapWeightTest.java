package dev.quiver.bench.study.footprint;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.openjdk.jol.info.GraphStats;

class HeapWeightTest {
    private record Pair(Object left, Object right) {}

    @Test
    void weighsAsJolDoes() {
        Random random = new Random(1);
        List<Object> made = new ArrayList<>(List.of("first"));
        for (int i = 0; i < 500; i++) {
            Object earlier = made.get(random.nextInt(made.size()));
            TreeMap<Integer, Object> map = new TreeMap<>();
            map.put(i, earlier);
            List<Object> kinds = List.of(new byte[i], new Object[] {null, earlier}, new Pair(earlier, made), map);
            made.add(kinds.get(random.nextInt(kinds.size())));
        }
        assertThat(HeapWeight.of(made, made.get(9)))
                .isEqualTo(GraphStats.parseInstance(made).totalSize());
    }

    @Test
    void stopsAtWhatTheWholeJvmShares() {
        List<Object> shared =
                List.of(Thread.currentThread(), getClass(), getClass().getClassLoader());
        for (Object each : shared) {
            assertThat(HeapWeight.of(new Pair(each, null))).isEqualTo(HeapWeight.of(new Pair(null, null)));
        }
    }
}
