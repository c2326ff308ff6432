package dev.quiver.bench.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.quiver.SettingsException;
import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.measure.ColdStart;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Facts;
import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.measure.Sample;
import dev.quiver.bench.measure.TrialException;
import dev.quiver.bench.replay.pattern.Patterns;
import dev.quiver.internal.os.PageMap;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.Usage;
import dev.quiver.internal.text.Units;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Serializable;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.arrow.memory.OutOfMemoryException;
import org.jspecify.annotations.Nullable;

/**
 * The child JVM that replays a trace under one allocator. Every allocator is weighed alike, by how much the process's
 * resident size grows. A timed fork does nothing else; a survey is not timed, and finds the rest.
 */
public final class ReplayFork {
    public static final String NANOS = "nanos";
    static final String FAULTS = "faults";
    static final String PEAK_LIVE = "peakLiveBytes";
    static final String POOL_PEAK = "poolPeakBytes";
    static final String LIMIT = "smallestLimitBytes";
    static final String TIMELINE = "timeline";
    static final String PARTS = "parts";
    static final String HEAP = "heap";

    /** A pool that never frees is stopped while this part of the memory is still there. */
    private static final int SPARE_DIVISOR = 8;

    /** Resident sizes within these bytes, or within this part, count as one peak. */
    private static final long SAME_SIZE_BYTES = 4 << 20;

    private static final int SAME_SIZE_DIVISOR = 32;

    /**
     * What a survey is to do.
     *
     * @param rest how long to wait after the last event
     * @param heapBlocks how many blocks to write down; 0 for no heap view
     * @param turn a file that surveys lock while they work, so that only their waits overlap
     */
    record Survey(Duration rest, long heapBlocks, File turn) implements Serializable {}

    private record Order(
            Plan plan,
            Plan warmUp,
            String allocator,
            @Nullable Survey survey) implements Serializable {}

    private final Plan plan;
    private final Contender contender;
    private final Player player;
    private final List<Long> timeline = new ArrayList<>();
    private long startBytes;
    private long mostBytes;
    private long[] parts = new long[0];
    private long partsBytes;
    private long partsWrittenBytes = -1;

    private ReplayFork(Plan plan, Contender contender, Player player) {
        this.plan = plan;
        this.contender = contender;
        this.player = player;
    }

    /** Runs one timed fork. */
    public static Sample time(Plan plan, Contender contender) throws TrialException, IOException, InterruptedException {
        return start(plan, contender, null);
    }

    static Sample start(Plan plan, Contender row, @Nullable Survey survey)
            throws TrialException, IOException, InterruptedException {
        Contender contender = row.coldFor(plan.peakLiveBytes());
        Path file = Files.createTempFile(Cleanup.folder(), "plan-", "");
        Path small = Patterns.warmUp();
        try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(file))) {
            out.writeObject(new Order(
                    plan,
                    new Plan("", small.toFile(), TraceSummary.of(small), Plan.Manner.PLAIN),
                    contender.name(),
                    survey));
        }
        long heapMib = plan.heapBytes() >> 20;
        // The heap is touched beforehand, so that faults and resident growth are the allocator's. Left alone, the JVM
        // would cap direct memory at its size.
        List<String> flags = List.of(
                "-Xms" + heapMib + "m",
                "-Xmx" + heapMib + "m",
                "-XX:+AlwaysPreTouch",
                "-XX:+UseSerialGC",
                "-XX:MaxDirectMemorySize=" + ProcFiles.availableBytes());
        return Forks.run(contender, List.of(), flags, ReplayFork.class, List.of(file.toString()));
    }

    public static void main(String[] args) {
        Facts.serve(() -> {
            Order order;
            try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(Path.of(args[0])))) {
                order = (Order) in.readObject();
            }
            try (Player player = new Player(order.plan)) {
                ReplayFork fork = new ReplayFork(order.plan, Contender.of(order.allocator), player);
                if (order.survey == null) {
                    fork.time(order.warmUp);
                } else {
                    fork.survey(order.warmUp, order.survey);
                }
            }
        });
    }

    private void time(Plan warmUp) throws IOException {
        warmUp(warmUp, plan.played().peakWrittenBytes() * plan.manner().copies());
        Usage before = Usage.ofProcess();
        long startNanos = System.nanoTime();
        try (Buffers buffers = new Buffers(contender, /* writes= */ true)) {
            // Opening counts, because that is when a reserve is touched.
            long openNanos = System.nanoTime() - startNanos;
            try (Schedule schedule = new Schedule(plan)) {
                answer(NANOS, openNanos + player.play(schedule, buffers, this::growthBytes));
                if (Usage.available()) {
                    answer(FAULTS, Usage.ofProcess().since(before).faults());
                    answer(Figures.PEAK_RESIDENT.key(), Math.max(0, ProcFiles.peakResidentBytes() - startBytes));
                }
                answer(PEAK_LIVE, buffers.allocator.getPeakMemoryAllocation());
                // Not the quick figures: for a pool that keeps none, those are Quiver's count of live bytes.
                long poolPeakBytes = buffers.allocator.statistics().peakBytes();
                if (!contender.isArrowsOwn() && poolPeakBytes > 0) {
                    answer(POOL_PEAK, poolPeakBytes);
                }
            }
        }
    }

    private void survey(Plan warmUp, Survey survey) throws IOException, InterruptedException {
        long poolPeakBytes;
        long liveBytes;
        try (FileChannel turns = FileChannel.open(survey.turn.toPath(), StandardOpenOption.WRITE);
                PageMap pages = PageMap.open()) {
            FileLock turn = turns.lock();
            warmUp(warmUp, 0);
            try (Buffers buffers = new Buffers(contender, /* writes= */ true);
                    Schedule schedule = new Schedule(plan)) {
                try (HeapLog heap = survey.heapBlocks == 0 ? null : new HeapLog(buffers, survey.heapBlocks)) {
                    player.play(schedule, heap == null ? buffers : heap, () -> look(schedule, buffers, pages));
                    if (heap != null) {
                        Facts.report(HEAP, heap.file.getFileName().toString());
                    }
                }
                turn.release();
                Thread.sleep(survey.rest.toMillis());
                if (Usage.available()) {
                    answer(Figures.RESTING.key(), growthBytes());
                    timeline.forEach(bytes -> answer(TIMELINE, bytes));
                    LongStream.of(parts).forEach(bytes -> answer(PARTS, bytes));
                }
                poolPeakBytes = buffers.allocator.quickStatistics().peakBytes();
                liveBytes = buffers.allocator.getPeakMemoryAllocation();
            }
            if (contender.obeys("limit")) {
                turns.lock();
                // What a pool says of the limits that are tried is not about any setting of the user's.
                System.setErr(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
                answer(LIMIT, LimitSearch.smallest(liveBytes, poolPeakBytes, ProcFiles.availableBytes(), this::fits));
            }
        }
    }

    /** On a pool of its own, so that the measured one starts as cold as the recorded program's did. */
    private void warmUp(Plan small, long coldBytes) throws IOException {
        try (Buffers buffers = new Buffers(contender, /* writes= */ true);
                Schedule schedule = new Schedule(small)) {
            mostBytes = Long.MAX_VALUE;
            player.play(schedule, buffers, this::growthBytes);
        }
        ColdStart.recycle(ColdStart.bounded(Math.max(1, coldBytes)));
        mostBytes = ProcFiles.availableBytes() - ProcFiles.availableBytes() / SPARE_DIVISOR;
        startBytes = ProcFiles.residentBytes();
    }

    /** A pool stays at its peak long after the buffers have gone. Of such moments the parts are of the fullest, which caused it. */
    private void look(Schedule schedule, Buffers buffers, @Nullable PageMap pages) throws IOException {
        long bytes = growthBytes();
        long writtenBytes = plan.played().points().get(timeline.size()).writtenBytes();
        long sameBytes = Math.max(SAME_SIZE_BYTES, bytes / SAME_SIZE_DIVISOR);
        if (pages != null
                && (bytes > partsBytes + sameBytes
                        || (bytes > partsBytes - sameBytes && writtenBytes > partsWrittenBytes))) {
            parts = Parts.measure(schedule, buffers.allocator, pages);
            partsBytes = Math.max(partsBytes, bytes);
            partsWrittenBytes = writtenBytes;
        }
        timeline.add(bytes);
    }

    private long growthBytes() {
        long bytes = Math.max(0, ProcFiles.residentBytes() - startBytes);
        if (bytes > mostBytes) {
            throw new IllegalStateException(
                    "it took " + Units.formatBytes(bytes) + ", and would have filled the machine");
        }
        return bytes;
    }

    /** A limit counts bytes held, touched or not, so a probe touches nothing. */
    private boolean fits(long limitBytes) throws IOException {
        Contender limited =
                (contender.obeys("pretouch") ? contender.with("pretouch", false) : contender).with("limit", limitBytes);
        try (Buffers buffers = new Buffers(limited, /* writes= */ false);
                Schedule schedule = new Schedule(plan, /* worstOrder= */ true)) {
            player.play(schedule, buffers, () -> {});
            return true;
        } catch (OutOfMemoryException | SettingsException e) {
            // The second is a limit below the reserve that the user asked for.
            return false;
        }
    }

    private static void answer(String metric, long value) {
        Facts.report(metric, (double) value);
    }
}
