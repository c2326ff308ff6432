package dev.quiver.tracing.internal;

import dev.quiver.agent.patch.Watch;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Records a sample of the buffers, for leak reports and profiles.
 *
 * <p>A small buffer is recorded with the chance {@code size / interval} and then stands for {@code interval} bytes, so sums
 * are unbiased. Each draw is independent: unlike a countdown, it cannot fall into step with the program's loop, and threads share nothing that is written.
 */
final class Sampler implements Watcher {
    /** A few milliseconds of stacks make the report of a small program exact. */
    private static final int ALWAYS_RECORDED_FIRST = 1000;

    /** A stack costs little beside filling such a buffer, and one of them is a leak worth finding. */
    private static final long ALWAYS_RECORDED_BYTES = 1 << 20;

    private final long intervalBytes;
    private final long certainBytes;

    /** Out of {@link Long#MAX_VALUE}. */
    private final long chancePerByte;

    private final Roots roots;
    private final @Nullable Profile profile;

    /** Unguarded: a lost decrement records one buffer more, at its true weight. */
    private int firstLeft = ALWAYS_RECORDED_FIRST;

    // The open samples, newest first. A linked list, because hashing a new object costs as much as allocating it.
    private @Nullable Entry newest;
    private long openWeightBytes;

    /** An interval of zero records every buffer. */
    Sampler(long intervalBytes, Roots roots, @Nullable Profile profile) {
        this.intervalBytes = intervalBytes;
        certainBytes = Math.min(intervalBytes, ALWAYS_RECORDED_BYTES);
        chancePerByte = Long.MAX_VALUE / Math.max(1, intervalBytes);
        this.roots = roots;
        this.profile = profile;
    }

    @Override
    public @Nullable Watch begin(@Nullable BufferAllocator allocator, long bytes) {
        if (allocator != null) {
            roots.note(allocator);
        }
        long weightBytes = weigh(bytes);
        // The stack is taken here and no deeper, since its cost grows with each frame.
        return weightBytes == 0 ? null : new Entry(bytes, weightBytes, new Throwable());
    }

    /** Records a buffer that no factory made, whatever its size. */
    Watch foreign(BufferAllocator allocator, long bytes) {
        roots.note(allocator);
        return new Entry(bytes, bytes, new Throwable());
    }

    /** Whether it has begun to pass small buffers over. */
    boolean hasMissed() {
        return firstLeft <= 0;
    }

    long intervalBytes() {
        return intervalBytes;
    }

    /** The size from which no buffer is missed; zero where none is. */
    long certainBytes() {
        return certainBytes;
    }

    /** The samples whose buffers are open, newest first. */
    synchronized List<Sample> open() {
        List<Sample> samples = new ArrayList<>();
        for (Entry entry = newest; entry != null; entry = entry.older) {
            samples.add(entry.sample);
        }
        return samples;
    }

    /** The bytes that a buffer stands for; zero if it is not to be recorded. */
    private long weigh(long bytes) {
        if (bytes >= certainBytes) {
            return bytes;
        }
        if (firstLeft > 0) {
            firstLeft--;
            return bytes;
        }
        return (ThreadLocalRandom.current().nextLong() >>> 1) < bytes * chancePerByte ? intervalBytes : 0;
    }

    private synchronized void link(Entry entry) {
        entry.older = newest;
        if (newest != null) {
            newest.newer = entry;
        }
        newest = entry;
        openWeightBytes += entry.weightBytes;
        if (profile != null && profile.isNewPeak(openWeightBytes)) {
            profile.setPeak(open(), openWeightBytes);
        }
    }

    private synchronized void unlink(Entry entry) {
        if (entry.older != null) {
            entry.older.newer = entry.newer;
        }
        if (entry.newer != null) {
            entry.newer.older = entry.older;
        } else {
            newest = entry.older;
        }
        // The program may keep a released buffer, which must not keep all its neighbours.
        entry.older = null;
        entry.newer = null;
        openWeightBytes -= entry.weightBytes;
    }

    private final class Entry implements Watch {
        private final long bytes;
        private final long weightBytes;
        private final Throwable origin;
        private @Nullable Entry older;
        private @Nullable Entry newer;

        @SuppressWarnings("NullAway.Init") // Set before the entry is linked.
        private Sample sample;

        Entry(long bytes, long weightBytes, Throwable origin) {
            this.bytes = bytes;
            this.origin = origin;
            this.weightBytes = weightBytes;
        }

        @Override
        public void allocated(long address, @Nullable AllocationManager manager) {
            sample = new Sample(
                    manager, bytes, weightBytes, origin, Thread.currentThread().getName(), System.nanoTime());
            if (profile != null) {
                profile.add(sample);
            }
            link(this);
        }

        @Override
        public void released() {
            unlink(this);
        }
    }
}
