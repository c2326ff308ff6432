package dev.quiver.bench.replay;

import static java.util.Objects.requireNonNull;

import dev.quiver.internal.os.RawMemory;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The stand-ins for a trace's threads. They play each of the schedule's turns side by side, in every copy.
 * Whoever ends a turn last starts the next, so a lone thread never waits, and has every field but the atomic ones to itself.
 */
final class Player implements AutoCloseable {
    /** In a close exchange the turn is back within this time, and waking a parked thread takes longer. */
    private static final long SPIN_NANOS = 20_000;

    /** Does a step in one copy of the trace. */
    interface Action {
        void play(Schedule.Step step, int copy);
    }

    /** Called at each of the summary's points, while no thread plays. */
    interface Look {
        void take() throws IOException;
    }

    private final List<StandIn> standIns = new ArrayList<>();
    private volatile boolean closed;

    Player(Plan plan) {
        for (int index = 0; index < plan.threads() * plan.manner().copies(); index++) {
            standIns.add(new StandIn(index));
        }
        standIns.forEach(standIn -> standIn.thread.start());
    }

    /** Returns the wall time of the turns, in nanoseconds. What lies between them does not count. */
    long play(Schedule schedule, Action action, Look look) throws IOException {
        Replay replay = new Replay(schedule, action, look);
        replay.advance();
        try {
            return replay.ended.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof IOException failure) {
                throw failure;
            }
            throw RawMemory.unchecked(requireNonNull(e.getCause()));
        }
    }

    @Override
    public void close() {
        closed = true;
        standIns.forEach(standIn -> LockSupport.unpark(standIn.thread));
    }

    private final class Replay {
        final CompletableFuture<Long> ended = new CompletableFuture<>();
        private final Schedule schedule;
        private final Plan.Manner manner;
        private final Action action;
        private final Look look;
        private final Deque<List<Schedule.Part>> waiting = new ArrayDeque<>();
        private final AtomicInteger playing = new AtomicInteger();
        private final long startNanos = System.nanoTime();
        private final LongAccumulator turnStartNanos = new LongAccumulator(Math::min, Long.MAX_VALUE);
        private long busyNanos;
        private volatile @Nullable Throwable failure;

        Replay(Schedule schedule, Action action, Look look) {
            this.schedule = schedule;
            manner = schedule.plan.manner();
            this.action = action;
            this.look = look;
        }

        void advance() {
            try {
                if (waiting.isEmpty()) {
                    nextWindow();
                }
            } catch (IOException | RuntimeException | Error e) {
                failure = e;
            }
            Throwable failed = failure;
            if (failed != null) {
                ended.completeExceptionally(failed);
                return;
            }
            if (waiting.isEmpty()) {
                ended.complete(busyNanos);
                return;
            }
            List<Schedule.Part> turn = waiting.remove();
            playing.set(turn.size() * manner.copies());
            for (Schedule.Part part : turn) {
                for (int copy = 0; copy < manner.copies(); copy++) {
                    int own = copy;
                    standIns.get(part.thread() * manner.copies() + copy).give(() -> play(part, own));
                }
            }
        }

        private void nextWindow() throws IOException {
            if (schedule.isAtPoint()) {
                look.take();
            }
            waiting.addAll(schedule.next());
            while (manner.paced() && elapsedNanos() < 1000 * schedule.startMicros()) {
                LockSupport.parkNanos(1000 * schedule.startMicros() - elapsedNanos());
            }
        }

        private void play(Schedule.Part part, int copy) {
            turnStartNanos.accumulate(elapsedNanos());
            try {
                for (Schedule.Step step : part.steps()) {
                    action.play(step, copy);
                }
            } catch (RuntimeException | Error e) {
                failure = e;
            }
            if (playing.decrementAndGet() == 0) {
                busyNanos += elapsedNanos() - turnStartNanos.getThenReset();
                advance();
            }
        }

        private long elapsedNanos() {
            return System.nanoTime() - startNanos;
        }
    }

    private final class StandIn {
        final Thread thread;
        private volatile @Nullable Runnable task;

        StandIn(int index) {
            thread = new Thread(this::serve, "replay-" + index);
        }

        void give(Runnable next) {
            task = next;
            LockSupport.unpark(thread);
        }

        private void serve() {
            // With more threads than cores, one that spins keeps the one whose turn it is from running.
            long spinNanos = standIns.size() <= Runtime.getRuntime().availableProcessors() ? SPIN_NANOS : 0;
            for (long idleSinceNanos = System.nanoTime(); !closed; ) {
                Runnable next = task;
                if (next != null) {
                    task = null;
                    next.run();
                    idleSinceNanos = System.nanoTime();
                } else if (System.nanoTime() - idleSinceNanos < spinNanos) {
                    Thread.onSpinWait();
                } else {
                    LockSupport.park();
                }
            }
        }
    }
}
