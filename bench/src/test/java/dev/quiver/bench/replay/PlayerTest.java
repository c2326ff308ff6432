package dev.quiver.bench.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.quiver.tracing.internal.file.TraceReader.Event;
import dev.quiver.tracing.internal.file.TraceWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class PlayerTest {
    private static final long MIB = 1 << 20;

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"1, 1, false", "3, 1, false", "300, 1, false", "8, 1, true", "4, 3, false", "4, 3, true"})
    void eachBufferLivesAsRecordedAndThePeakIsReachedAndKept(int threads, int copies, boolean concurrent)
            throws IOException {
        Plan plan = plan(random(threads, 0.2), new Plan.Manner(copies, concurrent, false));
        Map<List<Object>, Long> written = new ConcurrentHashMap<>();
        Map<List<Integer>, Set<Thread>> standIns = new ConcurrentHashMap<>();
        LiveBytes live = new LiveBytes();
        LongAdder steps = new LongAdder();
        List<Long> looks = new ArrayList<>();
        play(
                plan,
                (step, copy) -> {
                    List<Object> key = List.of(step.buffer(), copy);
                    steps.increment();
                    assertThat(step.event() == Event.FREE ? written.remove(key) : written.put(key, step.to()))
                            .isEqualTo(step.event() == Event.ALLOCATE ? null : step.from());
                    live.play(step, copy);
                    if (step.event() != Event.FREE) {
                        standIns.computeIfAbsent(
                                        List.of(step.buffer().thread, copy), any -> ConcurrentHashMap.newKeySet())
                                .add(Thread.currentThread());
                    }
                },
                () -> looks.add(
                        written.values().stream().mapToLong(Long::longValue).sum()));
        assertThat(steps.sum()).isEqualTo(plan.played().steps() * copies);
        assertThat(looks)
                .isEqualTo(plan.played().points().stream()
                        .map(point -> point.writtenBytes() * copies)
                        .toList());
        assertThat(live.peak.get())
                .isBetween(
                        plan.peakLiveBytes(),
                        plan.peakLiveBytes()
                                + Math.max(plan.peakLiveBytes() / (concurrent ? 4 : 64), copies * MIB / 4));
        assertThat(standIns.values())
                .hasSize(Math.min(threads, Schedule.MOST_THREADS) * copies)
                .allMatch(used -> used.size() == 1)
                .doesNotHaveDuplicates();
    }

    @Test
    void threadsThatAlternateInTheTraceSeldomSwitchInTheReplay() throws IOException {
        Path trace = folder.resolve("t.qtrace");
        int[] slots = new int[64];
        try (TraceWriter writer = new TraceWriter(Files.newOutputStream(trace))) {
            for (int event = 0; event < 640_000; event++) {
                if (event / 64 % 2 == 0) {
                    slots[event % 64] = writer.allocate(event % 64, event, 8192, 8192, 8192);
                } else {
                    writer.free(event % 64, event, slots[event % 64]);
                }
            }
        }
        List<Thread> turns = new ArrayList<>(List.of(Thread.currentThread()));
        play(
                plan(trace, Plan.Manner.PLAIN),
                (step, copy) -> {
                    if (!Thread.currentThread().equals(turns.get(turns.size() - 1))) {
                        turns.add(Thread.currentThread());
                    }
                },
                () -> {});
        assertThat(turns).hasSizeBetween(64, 640_000 / 50);
    }

    /** The recorded peak is eight temporaries, and a quarter more is ten. */
    @ParameterizedTest
    @CsvSource({"1, false, 8", "3, false, 24", "1, true, 10", "3, true, 30"})
    void theWorstOrderHasAllThatMayBeLiveAtOnce(int copies, boolean concurrent, long peakMib) throws IOException {
        Path trace = folder.resolve("t.qtrace");
        try (TraceWriter writer = new TraceWriter(Files.newOutputStream(trace))) {
            writer.free(0, 0, writer.allocate(0, 0, 8 * MIB, 8 * MIB, 8 * MIB));
            for (int event = 0; event < 6400; event++) {
                writer.free(event % 64, event, writer.allocate(event % 64, event, MIB, MIB, MIB));
            }
        }
        Plan plan = plan(trace, new Plan.Manner(copies, concurrent, false));
        LiveBytes live = new LiveBytes();
        try (Player player = new Player(plan);
                Schedule schedule = new Schedule(plan, /* worstOrder= */ true)) {
            player.play(schedule, live, () -> {});
        }
        assertThat(live.peak.get()).isEqualTo(peakMib * MIB);
        assertThat(live.now).hasValue(0);
    }

    /** Each waits for the other, which ends only if they run at once. */
    @ParameterizedTest
    @CsvSource({"2, 1, true", "1, 2, false"})
    void concurrentThreadsAndCopiesRunSideBySide(int threads, int copies, boolean concurrent) throws IOException {
        Set<Thread> seen = ConcurrentHashMap.newKeySet();
        CountDownLatch both = new CountDownLatch(2);
        AtomicInteger looks = new AtomicInteger();
        play(
                plan(random(threads, 0), new Plan.Manner(copies, concurrent, false)),
                (step, copy) -> {
                    if (looks.get() == 30 && seen.add(Thread.currentThread())) {
                        both.countDown();
                        Assertions.assertThatCode(both::await).doesNotThrowAnyException();
                    }
                },
                looks::incrementAndGet);
        assertThat(seen).hasSize(2);
    }

    @Test
    void aFailureEndsTheReplayAndReachesTheCaller() throws IOException {
        Plan plan = plan(random(3, 0.2), new Plan.Manner(2, true, false));
        AtomicInteger left = new AtomicInteger(500);
        assertThatExceptionOfType(ArithmeticException.class)
                .isThrownBy(() -> play(plan, (step, copy) -> Math.floorDiv(1, left.decrementAndGet()), () -> {}));
    }

    @Test
    void theSummaryKeepsAPeakThatLastsOneEvent() throws IOException {
        Path trace = folder.resolve("t.qtrace");
        try (TraceWriter writer = new TraceWriter(Files.newOutputStream(trace))) {
            for (int event = 0; event < 1200; event += 2) {
                long bytes = event == 666 ? MIB : 64;
                writer.free(1, event + 1, writer.allocate(1, event, bytes, bytes, bytes));
            }
        }
        assertThat(TraceSummary.of(trace).points())
                .hasSizeBetween(60, 121)
                .contains(new TraceSummary.Moment(666, 667, 666, MIB));
    }

    private static final class LiveBytes implements Player.Action {
        final AtomicLong now = new AtomicLong();
        final LongAccumulator peak = new LongAccumulator(Math::max, 0);

        @Override
        public void play(Schedule.Step step, int copy) {
            peak.accumulate(now.addAndGet(step.buffer().sizeBytes
                    * (step.event() == Event.ALLOCATE ? 1 : step.event() == Event.FREE ? -1 : 0)));
        }
    }

    private static void play(Plan plan, Player.Action action, Player.Look look) throws IOException {
        try (Player player = new Player(plan);
                Schedule schedule = new Schedule(plan)) {
            player.play(schedule, action, look);
        }
    }

    private static Plan plan(Path trace, Plan.Manner manner) throws IOException {
        return new Plan("", trace.toFile(), TraceSummary.of(trace), manner);
    }

    /** Of sizes up to 1 MiB, that share of which are freed by any thread. */
    private Path random(int threads, double sharedShare) throws IOException {
        Path trace = folder.resolve("t.qtrace");
        Random random = new Random(threads);
        List<long[]> open = new ArrayList<>();
        try (TraceWriter writer = new TraceWriter(Files.newOutputStream(trace))) {
            for (int event = 0; event < 30_000; event++) {
                if (random.nextInt(400) >= open.size()) {
                    long bytes = 1L << random.nextInt(21);
                    long thread = random.nextInt(threads);
                    open.add(new long[] {writer.allocate(thread, event, bytes, bytes, 0), bytes, thread});
                } else {
                    long[] buffer = open.remove(random.nextInt(open.size()));
                    writer.free(random.nextDouble() < sharedShare ? random.nextInt(threads) : buffer[2], event, (int)
                            buffer[0]);
                }
                if (!open.isEmpty()) {
                    long[] buffer = open.get(random.nextInt(open.size()));
                    writer.written((int) buffer[0], random.nextLong(buffer[1] + 1));
                }
            }
        }
        return trace;
    }
}
