package dev.quiver.tracing.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.PoolStatistics;
import org.junit.jupiter.api.Test;

class HugePageGaugeTest {
    private long nanos = -5;
    private int walks;
    private final HugePageGauge gauge = new HugePageGauge(() -> nanos);

    @Test
    void oneAnswerServesHalfAMinuteAndNeverExceedsWhatIsHeld() {
        assertThat(read(0)).isZero();
        assertThat(walks).isZero();
        assertThat(read(100)).isEqualTo(100);
        nanos += 29_000_000_000L;
        assertThat(read(200)).isEqualTo(100);
        assertThat(read(40)).isEqualTo(40);
        nanos += 1_000_000_000L;
        assertThat(read(200)).isEqualTo(200);
        assertThat(walks).isEqualTo(2);
    }

    private long read(long heldBytes) {
        return gauge.bytes(new PoolStatistics(0, heldBytes, heldBytes, 0, 0, 0, 0), () -> {
            walks++;
            return new PoolStatistics(0, heldBytes, heldBytes, heldBytes, 0, 0, 0);
        });
    }
}
