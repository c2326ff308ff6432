package dev.quiver.internal.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ThrottleTest {
    @Test
    void makesTheFirstFewReportsAndThenOneAMinute() {
        AtomicLong seconds = new AtomicLong();
        Throttle throttle = new Throttle(2, () -> TimeUnit.SECONDS.toNanos(seconds.get()));
        List<Long> made = new ArrayList<>();
        for (; seconds.get() < 150; seconds.incrementAndGet()) {
            throttle.print(() -> {
                made.add(seconds.get());
                return "a test's report\n";
            });
        }
        assertThat(made).containsExactly(0L, 1L, 61L, 121L);
    }
}
