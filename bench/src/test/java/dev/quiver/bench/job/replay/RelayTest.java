package dev.quiver.bench.job.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.quiver.tracing.internal.file.TraceWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RelayTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 300})
    void eventsKeepTheirOrderAndTheirThreads(int threads) throws Exception {
        List<Long> indexes = new ArrayList<>();
        Map<Long, Set<Thread>> standIns = new HashMap<>();

        Relay.play(trace(threads), 1200, (index, event) -> {
            indexes.add(event.micros());
            standIns.computeIfAbsent(event.thread(), thread -> new HashSet<>()).add(Thread.currentThread());
            return 0;
        });

        assertThat(indexes).isEqualTo(LongStream.range(0, 1200).boxed().toList());
        assertThat(standIns.values()).hasSize(threads).allMatch(used -> used.size() == 1);
        assertThat(Set.copyOf(standIns.values()))
                .hasSize(Math.min(threads, Relay.MAX_THREADS))
                .noneMatch(used -> used.iterator().next().isAlive());
    }

    @Test
    void aFailureEndsTheReplayAndReachesTheCaller() {
        assertThatExceptionOfType(ArithmeticException.class)
                .isThrownBy(() -> Relay.play(trace(3), 1200, (index, event) -> 1 / (index - 500)));
    }

    @Test
    void theTimelineKeepsAPeakThatLastsOneEvent() throws IOException {
        assertThat(Timeline.points(trace(1), 1200)).hasSize(120).contains(new Timeline.Point(666, 666, 1 << 20));
    }

    private Path trace(int threads) throws IOException {
        Path file = folder.resolve("t.qtrace");
        try (TraceWriter writer = new TraceWriter(Files.newOutputStream(file))) {
            for (int i = 0; i < 1200; i += 2) {
                writer.free((i + 1) % threads, i + 1, writer.allocate(i % threads, i, i == 666 ? 1 << 20 : 64));
            }
        }
        return file;
    }
}
