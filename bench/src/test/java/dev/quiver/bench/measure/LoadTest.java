package dev.quiver.bench.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.quiver.bench.measure.LoadMeter.Ticks;
import dev.quiver.internal.os.Usage;
import org.junit.jupiter.api.Test;

class LoadTest {
    private static final long SECOND = 1_000_000_000;
    private static final Ticks START = new Ticks(2, 0, 0, 0);

    @Test
    void onlyTheProcessorsThatWeMayUseCount() {
        String stat = """
                cpu  9 9 9 9 9 9 9 9 0 0
                cpu0 1 2 3 4 5 6 7 8 0 0
                cpu1 500 0 0 0 0 0 0 0 0 0
                cpu2 10 20 30 40 0 0 0 0 0 0
                cpu3 0 0 0 100 0 0 0 0 0 0
                """;

        assertThat(Ticks.parse(stat, "Name:\tjava\nCpus_allowed_list:\t0,2-3\n"))
                .isEqualTo(new Ticks(3, 236, 66, 8));
    }

    @Test
    void ourOwnWorkIsNoLoadAndAnothersIs() {
        assumeTrue(Usage.available());

        assertThat(load(new Ticks(2, 200, 190, 0), 19 * SECOND / 10).whyBusy()).isEmpty();
        assertThat(load(new Ticks(2, 200, 200, 0), SECOND).whyBusy())
                .contains("the machine was busy (other work took 50% of the processors)");
        assertThat(load(new Ticks(2, 200, 100, 60), SECOND).whyBusy())
                .contains("the machine was busy (its host kept 30% of the time)");
    }

    @Test
    void timeThatThreadsAskForAndDoNotGetIsASignByItself() {
        assertThat(new Load(Double.NaN, Double.NaN, 0.5).whyBusy().orElseThrow())
                .contains("threads got 50%");
        assertThat(new Load(Double.NaN, Double.NaN, Double.NaN).whyBusy()).isEmpty();
    }

    private static Load load(Ticks afterASecond, long ownNanos) {
        LoadMeter meter = new LoadMeter();
        meter.add(START, afterASecond, SECOND, ownNanos);
        return meter.load();
    }
}
