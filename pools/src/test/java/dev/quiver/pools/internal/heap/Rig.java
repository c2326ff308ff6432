package dev.quiver.pools.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.internal.settings.Settings;
import dev.quiver.pools.internal.Machine;
import dev.quiver.pools.internal.arena.ArenaProvider;
import dev.quiver.pools.internal.direct.BufferExtent;
import dev.quiver.pools.internal.direct.DirectProvider;
import dev.quiver.pools.internal.heap.slab.Chunk;
import dev.quiver.spi.Block;
import dev.quiver.spi.Hint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A pool on a fake system and a fake clock, checked after every step. */
final class Rig implements Ticker {
    static final long KIB = 1 << 10;
    static final long MIB = 1 << 20;

    final FakeSystem system = new FakeSystem();
    final List<String> notices = new ArrayList<>();
    final List<Block> blocks = new ArrayList<>();
    CoalescingPool pool;
    long liveBytes;
    long peakLiveBytes;
    long copiedBytes;

    private long nanos = Long.MAX_VALUE - 1_000_000_000L; // Soon to wrap, as System.nanoTime() may.
    private Runnable tick;
    private long periodNanos;

    static Rig of(String spec) {
        return new Rig().open(spec);
    }

    Rig open(String spec) {
        Settings settings = Settings.DEFAULTS.withSpec(spec).check();
        Machine machine = new Machine(system, notices::add);
        pool = spec.startsWith("Direct")
                ? DirectProvider.create(settings, machine, this)
                : ArenaProvider.create(settings, machine, this);
        return this;
    }

    /** Allocates a block and writes all of it. */
    Block allocate(long bytes) {
        return allocate(bytes, bytes);
    }

    Block allocate(long bytes, long writtenBytes) {
        try {
            return adopt(pool.allocate(bytes), bytes, writtenBytes);
        } finally {
            pool.checkInvariants();
        }
    }

    Block allocate(long bytes, long writtenBytes, Hint hint) {
        try {
            return adopt(pool.allocate(bytes, hint), bytes, writtenBytes);
        } finally {
            pool.checkInvariants();
        }
    }

    /** Does as a vector does under the agent: in place if the pool can, and otherwise by a copy. */
    Block grow(Block block, long bytes, Hint hint) {
        long oldBytes = sizeOf(block);
        long writtenBytes = hint.isSparse() ? oldBytes : bytes;
        if (block.grow(bytes)) {
            forget(block);
            pool.checkInvariants();
            return adopt(block, bytes, writtenBytes);
        }
        Block larger = allocate(bytes, writtenBytes, hint);
        copiedBytes += oldBytes;
        release(block);
        return larger;
    }

    long sizeOf(Block block) {
        return system.live.get(block.address()) - block.address();
    }

    Block adopt(Block block, long bytes, long writtenBytes) {
        long used = Math.max(bytes, 1);
        assertThat(block.address() % 64).isZero();
        system.assertNothingLive(block.address(), used);
        system.live.put(block.address(), block.address() + used);
        // Direct's memory is the JVM's.
        if (writtenBytes > 0 && !(block instanceof Chunk chunk && chunk.span.extent() instanceof BufferExtent)) {
            system.write(block.address(), writtenBytes);
        }
        blocks.add(block);
        liveBytes += used;
        peakLiveBytes = Math.max(peakLiveBytes, liveBytes);
        return block;
    }

    void release(Block block) {
        forget(block);
        block.release();
        pool.checkInvariants();
    }

    void forget(Block block) {
        liveBytes -= system.live.remove(block.address()) - block.address();
        blocks.remove(block);
    }

    /** The pool has out exactly the blocks that the test holds. */
    void checkLiveBytes() {
        assertThat(pool.quickStatistics().liveBytes())
                .isEqualTo(blocks.stream()
                        .mapToLong(block -> block instanceof Chunk chunk ? chunk.bytes : sizeOf(block))
                        .sum());
    }

    void releaseAll() {
        List.copyOf(blocks).forEach(this::release);
    }

    void pass(Duration time) {
        for (long left = time.toNanos(); left > 0 && tick != null; left -= periodNanos) {
            nanos += periodNanos;
            tick();
        }
        pool.checkInvariants();
    }

    void tick() {
        tick.run();
    }

    long heldBytes() {
        return pool.quickStatistics().heldBytes();
    }

    @Override
    public long nanos() {
        return nanos;
    }

    @Override
    public Runnable repeat(Runnable task, long periodNanos) {
        tick = task;
        this.periodNanos = periodNanos;
        return () -> tick = null;
    }
}
