package dev.quiver.bench.job.replay;

import dev.quiver.PoolStatistics;
import dev.quiver.QuiverAllocator;
import dev.quiver.SettingsException;
import dev.quiver.bench.job.replay.Timeline.Point;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Facts;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.Usage;
import dev.quiver.tracing.internal.file.TraceReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.arrow.memory.OutOfMemoryException;

/** The child JVM that replays a trace once under one allocator.  */
public final class ReplayFork {
    public static final String NANOS = "nanos";
    public static final String FAULTS = "faults";
    public static final String PEAK_HELD = "peakHeldBytes";
    public static final String RESIDENT_GROWTH = "residentGrowthBytes";
    public static final String LIMIT = "smallestLimitBytes";
    public static final String CHECKSUM = "checksum";
    public static final String HELD_TIMELINE = "held";

    /** Enough for the JIT to compile Arrow's path, which a short trace would otherwise measure instead. */
    private static final int WARM_UP_BUFFERS = 20_000;

    private static final int WARM_UP_BYTES = 64;

    private final Path trace;
    private final long eventCount;
    private final boolean paced;
    private final Contender contender;
    private final List<Point> points;
    private final List<Long> heldAtPoints = new ArrayList<>();
    private long residentAtStartBytes;
    private long startNanos;

    private ReplayFork(String[] args) throws IOException {
        trace = Path.of(args[0]);
        eventCount = Long.parseLong(args[1]);
        paced = Boolean.parseBoolean(args[2]);
        Contender named = Contender.of(args[3]);
        // The trace holds sizes as Arrow had already rounded them.
        contender = new Contender(named.base(), ":rounding=exact" + named.settings());
        points = Timeline.points(trace, eventCount);
    }

    /** Takes the trace, the number of events, whether to keep pauses, the allocator, and whether to find its limit. */
    public static void main(String[] args) {
        Facts.serve(() -> new ReplayFork(args).run(Boolean.parseBoolean(args[4])));
    }

    private void run(boolean findLimit) throws IOException, InterruptedException {
        warmUp();
        PoolStatistics pool = measure();
        if (findLimit && !contender.isArrowsOwn()) {
            long peakLiveBytes =
                    points.stream().mapToLong(Point::liveBytes).max().orElseThrow();
            answer(
                    LIMIT,
                    LimitSearch.smallest(peakLiveBytes, pool.peakBytes(), ProcFiles.availableBytes(), this::fits));
        }
    }

    /** On a pool of its own, so that the measured one starts as cold as the recorded program's did. */
    private void warmUp() {
        try (QuiverAllocator allocator = contender.open();
                Buffers buffers = new Buffers(allocator, true)) {
            for (int i = 0; i < WARM_UP_BUFFERS; i++) {
                buffers.allocate(0, WARM_UP_BYTES, (byte) i);
                buffers.free(0);
            }
            heldBytes(allocator, 0);
        }
    }

    private PoolStatistics measure() throws IOException, InterruptedException {
        residentAtStartBytes = ProcFiles.residentBytes();
        Usage before = Usage.ofProcess();
        startNanos = System.nanoTime();
        try (QuiverAllocator allocator = contender.open();
                Buffers buffers = new Buffers(allocator, true)) {
            // Opening counts, because that is when a reserve is touched.
            long nanos = System.nanoTime() - startNanos;
            nanos += Relay.play(trace, eventCount, (index, event) -> {
                long asideNanos = paced ? awaitTimeOf(event) : 0;
                buffers.play(index, event);
                return asideNanos + (isPoint(index) ? notePoint(allocator, event) : 0);
            });
            long faults = Usage.ofProcess().since(before).faults();
            long growthBytes = Math.max(0, ProcFiles.peakResidentBytes() - residentAtStartBytes);
            PoolStatistics pool = allocator.statistics();
            long peakBytes = contender.isArrowsOwn() ? growthBytes : pool.peakBytes();
            answer(NANOS, nanos);
            answer(FAULTS, faults);
            answer(PEAK_HELD, Math.max(peakBytes, allocator.getPeakMemoryAllocation()));
            answer(RESIDENT_GROWTH, growthBytes);
            Facts.report(CHECKSUM, Long.toHexString(buffers.checksum()));
            Facts.report(
                    HELD_TIMELINE, heldAtPoints.stream().map(String::valueOf).collect(Collectors.joining(",")));
            return pool;
        }
    }

    private boolean isPoint(long index) {
        return heldAtPoints.size() < points.size()
                && points.get(heldAtPoints.size()).index() == index;
    }

    private long notePoint(QuiverAllocator allocator, TraceReader event) {
        long nanos = System.nanoTime();
        heldAtPoints.add(heldBytes(allocator, event.liveBytes()));
        return System.nanoTime() - nanos;
    }

    /** Arrow's own managers do not say what they hold, but every page is touched, so the resident size does. */
    private long heldBytes(QuiverAllocator allocator, long liveBytes) {
        return contender.isArrowsOwn()
                ? Math.max(liveBytes, ProcFiles.residentBytes() - residentAtStartBytes)
                : allocator.statistics().heldBytes();
    }

    private long awaitTimeOf(TraceReader event) {
        long arrivalNanos = System.nanoTime();
        long nowNanos = arrivalNanos;
        while ((nowNanos - startNanos) / 1000 < event.micros()) {
            LockSupport.parkNanos(1000 * event.micros() - (nowNanos - startNanos));
            nowNanos = System.nanoTime();
        }
        return nowNanos - arrivalNanos;
    }

    /** A limit counts bytes held, touched or not, so a probe touches nothing. */
    private boolean fits(long limitBytes) throws IOException, InterruptedException {
        try (QuiverAllocator allocator = Contender.of(contender.name() + ":pretouch=false:limit=" + limitBytes)
                        .open();
                Buffers buffers = new Buffers(allocator, false)) {
            Relay.play(trace, eventCount, (index, event) -> {
                buffers.play(index, event);
                return 0;
            });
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
