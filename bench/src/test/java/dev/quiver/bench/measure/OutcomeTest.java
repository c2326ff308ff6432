package dev.quiver.bench.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.quiver.bench.report.Estimate;
import java.util.Arrays;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class OutcomeTest {
    @Test
    void aSlowRoundThatFallsOnBothLeavesTheRatioAlone() {
        Estimate ratio = forks(2, 200, 4).ratioTo(forks(1, 100, 2), "wait");
        assertThat(ratio.mean()).isCloseTo(2, within(1e-9));
        assertThat(ratio.error()).isCloseTo(0, within(1e-9));
    }

    @Test
    void twiceAndHalfCancelOutAndTheErrorReachesTheUpperEnd() {
        Estimate ratio = forks(2, 1, 0.5).ratioTo(forks(1, 1, 1), "wait");
        assertThat(ratio.mean()).isCloseTo(1, within(1e-9));
        // The logarithms deviate by ln 2, and Student's t for three values is 4.303.
        assertThat(ratio.high()).isCloseTo(Math.pow(2, 4.303 / Math.sqrt(3)), within(0.01));
    }

    @Test
    void thereIsNoRatioToAFailure() {
        assertThat(forks(1, 2).ratioTo(forks(), "wait").mean()).isNaN();
    }

    private static Outcome<String> forks(double... waits) {
        return new Outcome<>(
                "row",
                Arrays.stream(waits)
                        .mapToObj(wait -> new Sample().add("wait", wait))
                        .toList(),
                Optional.empty());
    }
}
