package dev.quiver.bench.measure;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;

class SteadinessTest {
    private static final long MILLI = 1_000_000;

    private long nanos;
    private long compilerNanos;

    @Test
    void aSteadyJobWarmsUpForTheLeastTime() throws IOException {
        assertThat(warmUp(millis -> 100, 0)).isTrue();
        assertThat(nanos).isEqualTo(400 * MILLI);
    }

    @Test
    void aJobThatSpeedsUpIsWaitedFor() throws IOException {
        assertThat(warmUp(millis -> Math.min(millis, 1000) + 1, 0)).isTrue();
        assertThat(nanos).isBetween(1100 * MILLI, 1400 * MILLI);
    }

    @Test
    void aLevelSpeedIsNotSteadyWhileTheCompilerWorks() throws IOException {
        assertThat(warmUp(millis -> 100, 2000)).isTrue();
        assertThat(nanos).isBetween(2100 * MILLI, 2200 * MILLI);
    }

    @Test
    void aJobThatNeverSettlesSaysSoAtTheLongestTime() throws IOException {
        assertThat(warmUp(millis -> millis * millis, 0)).isFalse();
        assertThat(nanos).isEqualTo(3000 * MILLI);
    }

    /** Each operation takes 10 ms, and does the work that the time gives. */
    private boolean warmUp(LongUnaryOperator workAtMillis, long compilingMillis) throws IOException {
        return new Steadiness(() -> nanos, () -> compilerNanos)
                .warmUp(Duration.ofMillis(400), Duration.ofSeconds(3), () -> {
                    nanos += 10 * MILLI;
                    compilerNanos = Math.min(nanos, compilingMillis * MILLI);
                    return workAtMillis.applyAsLong(nanos / MILLI);
                });
    }
}
