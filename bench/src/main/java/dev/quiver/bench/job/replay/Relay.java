package dev.quiver.bench.job.replay;

import dev.quiver.tracing.internal.file.TraceReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Plays a trace's events in their order, each on the stand-in for the thread that it was recorded on.
 *
 * <p>The threads pass a baton. Its holder plays events and reads on until one is another thread's, so nothing is
 * queued, and every allocator meets the same live bytes at each event. All fields but {@code turn} are the holder's.
 */
public final class Relay {
    /** A server with a thread for each request can record millions. Those past this many share stand-ins. */
    public static final int MAX_THREADS = 256;

    /** In a close exchange the baton is back within a few yields, and waking a parked thread takes far longer. */
    private static final int YIELDS_BEFORE_PARKING = 100;

    /** What to do for an event. */
    interface Player {
        /** Returns the nanoseconds that it spent on other things than the event, which do not count as busy. */
        long play(long index, TraceReader event);
    }

    private final TraceReader reader;
    private final long eventCount;
    private final Player player;
    private final Thread caller = Thread.currentThread();
    private final List<Thread> standIns = new ArrayList<>();
    private final Map<Long, Thread> standInByThread = new HashMap<>();
    private long played;
    private long busyNanos;
    private @Nullable Throwable failure;
    private volatile @Nullable Thread turn;

    private Relay(TraceReader reader, long eventCount, Player player) {
        this.reader = reader;
        this.eventCount = eventCount;
        this.player = player;
    }

    /** Plays the first events, and returns the nanoseconds that they took, without the passing of the baton. */
    static long play(Path trace, long eventCount, Player player) throws IOException, InterruptedException {
        try (TraceReader reader = TraceReader.open(trace)) {
            return new Relay(reader, eventCount, player).run();
        }
    }

    private long run() throws IOException, InterruptedException {
        passTo(advance() ? standIn(reader.thread()) : caller);
        while (!caller.equals(turn)) {
            LockSupport.park();
        }
        for (Thread standIn : standIns) {
            LockSupport.unpark(standIn);
            standIn.join();
        }
        if (failure instanceof RuntimeException e) {
            throw e;
        }
        if (failure != null) {
            throw new IOException(failure.toString(), failure);
        }
        return busyNanos;
    }

    private void serve() {
        try {
            while (awaitTurn()) {
                long thread = reader.thread();
                long startNanos = System.nanoTime();
                boolean more;
                do {
                    busyNanos -= player.play(played++, reader);
                    more = advance();
                } while (more && reader.thread() == thread);
                busyNanos += System.nanoTime() - startNanos;
                passTo(more ? standIn(reader.thread()) : caller);
            }
        } catch (IOException | RuntimeException | Error e) {
            failure = e;
            passTo(caller);
        }
    }

    private boolean advance() throws IOException {
        if (played < eventCount && !reader.next()) {
            throw new IOException("The trace has become shorter since the replay began.");
        }
        return played < eventCount;
    }

    /** False once the baton is back with the caller. */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on it; a spin would keep the holder off the core.
    private boolean awaitTurn() {
        for (int tries = 0; ; tries++) {
            Thread holder = turn;
            if (caller.equals(holder) || Thread.currentThread().equals(holder)) {
                return !caller.equals(holder);
            }
            if (tries < YIELDS_BEFORE_PARKING) {
                Thread.yield();
            } else {
                LockSupport.park();
            }
        }
    }

    private void passTo(Thread next) {
        turn = next;
        LockSupport.unpark(next);
    }

    private Thread standIn(long recordedThread) {
        Thread standIn = standInByThread.get(recordedThread);
        if (standIn == null && standIns.size() == MAX_THREADS) {
            standIn = standIns.get((int) (recordedThread % MAX_THREADS));
        } else if (standIn == null) {
            standIn = new Thread(this::serve, "replay-" + recordedThread);
            standIn.start();
            standIns.add(standIn);
            standInByThread.put(recordedThread, standIn);
        }
        return standIn;
    }
}
