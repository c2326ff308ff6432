package dev.quiver.bench.replay;

import static java.util.Objects.requireNonNull;

import dev.quiver.spi.Hint;
import dev.quiver.tracing.internal.file.TraceReader;
import dev.quiver.tracing.internal.file.TraceReader.Event;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/**
 * Reads a trace a window at a time, and deals each window's steps out to their threads.
 *
 * <p>A switch of threads costs as much as a hundred allocations, so within a window each thread does all its steps in one
 * run. A window ends before a thread would free what another has used in it, and before the new order could raise the live
 * bytes much above the recorded peak. So its runs are independent, and between windows the open buffers are just those that
 * were recorded. It also ends at each of the summary's points, so the peak is reached.
 */
final class Schedule implements Closeable {
    /** A server with a thread for each request can record millions. Those past this many share stand-ins. */
    static final int MOST_THREADS = 256;

    /** Tens of steps for each of that many threads, and little of the heap. */
    private static final int MOST_STEPS = 1 << 14;

    /** The live bytes may pass their recorded peak by this part of it, or by these bytes if that is more. */
    private static final int SLACK_DIVISOR = 64;

    private static final long LEAST_SLACK_BYTES = 256 << 10;

    /** Threads contend only where they are free to drift apart. */
    private static final int CONCURRENT_SLACK_DIVISOR = 4;

    /** The shortest pause that is kept. */
    private static final long PACE_MICROS = 1000;

    /** A buffer of the trace. The thread that allocates it does all its writes. */
    static final class Buffer {
        final int thread;
        final long sizeBytes;
        final long askedBytes;
        final byte stamp;
        final @Nullable Hint hint;

        /** Its instance in each copy of the trace, while that is open. */
        final @Nullable ArrowBuf[] copies;

        /** The one that it may grow out of, which has the same stamp. */
        final @Nullable Buffer replaced;

        long writtenBytes;
        private long lastWindow;

        private Buffer(int thread, TraceReader event, long step, int copyCount, @Nullable Buffer replaced) {
            this.replaced = replaced;
            hint = event.hint();
            this.thread = thread;
            sizeBytes = event.sizeBytes();
            askedBytes = event.askedBytes();
            stamp = replaced == null ? (byte) (step % 255 + 1) : replaced.stamp;
            copies = new ArrowBuf[copyCount];
        }
    }

    /** The bytes from and to are those to write; of a free, both are all that was written. */
    record Step(Event event, Buffer buffer, long from, long to) {}

    /** One thread's steps in a turn. */
    record Part(int thread, List<Step> steps) {}

    /** One thread's steps in a window. */
    private static final class Run {
        final int thread;
        final List<Step> steps = new ArrayList<>();

        // What they add to the live bytes, in all and at most.
        private long netBytes;
        private long highestBytes;

        /** How many steps it takes to get there. */
        private int risingSteps;

        private Run(int thread) {
            this.thread = thread;
        }

        Part whole() {
            return new Part(thread, steps);
        }

        Part rise() {
            return new Part(thread, steps.subList(0, risingSteps));
        }

        Part rest() {
            return new Part(thread, steps.subList(risingSteps, steps.size()));
        }
    }

    final Plan plan;
    private final boolean worstOrder;
    private final TraceReader reader;
    private final long mostLiveBytes;
    private final Map<Long, Integer> standIns = new HashMap<>();
    private final List<@Nullable Buffer> bySlot = new ArrayList<>();
    private final Map<Integer, Run> runs = new LinkedHashMap<>();
    private long step;
    private long window;
    private int point;
    private boolean atPoint;
    private long liveBytes;
    private long startMicros;

    /** Over the window's runs: the sum of their highest points, and the most that one passes both its start and its end by. */
    private long risenBytes;

    private long excessBytes;

    Schedule(Plan plan) throws IOException {
        this(plan, /* worstOrder= */ false);
    }

    /** @param worstOrder whether threads meet at their highest points, so that no other order has more bytes live */
    Schedule(Plan plan, boolean worstOrder) throws IOException {
        this.plan = plan;
        this.worstOrder = worstOrder;
        long peakBytes = plan.played().peakLiveBytes();
        mostLiveBytes = peakBytes
                + Math.max(
                        LEAST_SLACK_BYTES,
                        peakBytes / (plan.manner().concurrent() ? CONCURRENT_SLACK_DIVISOR : SLACK_DIVISOR));
        reader = TraceReader.open(plan.trace().toPath());
        read();
    }

    /** The turns of the next window, with the runs that free most first; none at the end. */
    List<List<Part>> next() throws IOException {
        runs.clear();
        window++;
        risenBytes = 0;
        excessBytes = 0;
        atPoint = false;
        startMicros = reader.micros();
        long startBytes = liveBytes;
        long end = Math.min(plan.played().steps(), step + MOST_STEPS);
        List<TraceSummary.Moment> points = plan.played().points();
        while (step < end && !atPoint && tryAdd(startBytes)) {
            atPoint = point < points.size() && points.get(point).step() == step;
            point += atPoint ? 1 : 0;
            step++;
            read();
        }
        List<Run> ordered = runs.values().stream()
                .sorted(Comparator.comparingLong(run -> run.netBytes))
                .toList();
        return plan.manner().concurrent() && !ordered.isEmpty()
                ? turns(ordered)
                : ordered.stream().flatMap(run -> turns(List.of(run)).stream()).toList();
    }

    private List<List<Part>> turns(List<Run> together) {
        return worstOrder
                ? List.of(
                        together.stream().map(Run::rise).toList(),
                        together.stream().map(Run::rest).toList())
                : List.of(together.stream().map(Run::whole).toList());
    }

    /** Whether the last window ends at one of the summary's points. */
    boolean isAtPoint() {
        return atPoint;
    }

    /** The recorded time at which the last window starts. */
    long startMicros() {
        return startMicros;
    }

    /** Those that are open after the last window. */
    Stream<Buffer> open() {
        return bySlot.stream().filter(Objects::nonNull);
    }

    /** Frees what the program left open, and what a window that failed has not freed. */
    @Override
    public void close() throws IOException {
        reader.close();
        Stream.concat(
                        open(),
                        runs.values().stream()
                                .flatMap(run -> run.steps.stream())
                                .map(Step::buffer))
                .forEach(buffer -> {
                    Stream.of(buffer.copies).filter(Objects::nonNull).forEach(ArrowBuf::close);
                    Arrays.fill(buffer.copies, null);
                });
    }

    /** Adds the reader's event to the window, unless it must start the next. */
    private boolean tryAdd(long startBytes) {
        Event event = reader.event();
        Buffer buffer = event == Event.ALLOCATE
                ? new Buffer(
                        standIn(),
                        reader,
                        step,
                        plan.manner().copies(),
                        reader.replacedSlot() < 0 ? null : bySlot.get(reader.replacedSlot()))
                : requireNonNull(bySlot.get(reader.slot()));
        int thread = event == Event.FREE ? standIn() : buffer.thread;
        Run run = runs.getOrDefault(thread, new Run(thread));
        long net = run.netBytes + reader.liveBytes() - liveBytes;
        long highest = Math.max(run.highestBytes, net);
        long risen = risenBytes + highest - run.highestBytes;
        long excess = Math.max(excessBytes, highest - Math.max(0, net));
        // In turns, falling runs come first, so the bytes between runs are at most those at one end of the window.
        // Side by side, all may be at their highest at once, on any number of cores.
        long worstBytes =
                plan.manner().concurrent() ? startBytes + risen : Math.max(startBytes, reader.liveBytes()) + excess;
        boolean alone = runs.size() == (run.steps.isEmpty() ? 0 : 1);
        if ((!alone && worstBytes > mostLiveBytes)
                || isAnothers(buffer, thread)
                || (event == Event.ALLOCATE && buffer.replaced != null && isAnothers(buffer.replaced, thread))
                || (plan.manner().paced() && reader.micros() - startMicros > PACE_MICROS)) {
            return false;
        }
        long written = event == Event.FREE ? buffer.writtenBytes : Math.max(buffer.writtenBytes, reader.writtenBytes());
        run.steps.add(new Step(event, buffer, buffer.writtenBytes, written));
        run.risingSteps = highest > run.highestBytes ? run.steps.size() : run.risingSteps;
        run.netBytes = net;
        run.highestBytes = highest;
        runs.put(thread, run);
        buffer.writtenBytes = written;
        buffer.lastWindow = window;
        if (reader.slot() == bySlot.size()) {
            bySlot.add(null);
        }
        bySlot.set(reader.slot(), event == Event.FREE ? null : buffer);
        risenBytes = risen;
        excessBytes = excess;
        liveBytes = reader.liveBytes();
        return true;
    }

    private boolean isAnothers(Buffer buffer, int thread) {
        return thread != buffer.thread && buffer.lastWindow == window;
    }

    private int standIn() {
        return standIns.size() < MOST_THREADS
                ? standIns.computeIfAbsent(reader.thread(), unknown -> standIns.size())
                : standIns.getOrDefault(reader.thread(), (int) (reader.thread() % MOST_THREADS));
    }

    private void read() throws IOException {
        if (step < plan.played().steps() && !reader.next()) {
            throw new IOException("The trace has become shorter since the replay began.");
        }
    }
}
