package dev.quiver.stress;

import dev.quiver.internal.Settings;
import dev.quiver.internal.os.SystemMemory;
import dev.quiver.pools.internal.Machine;
import dev.quiver.pools.internal.arena.ArenaProvider;
import dev.quiver.pools.internal.heap.CoalescingPool;
import dev.quiver.pools.internal.heap.Ticker;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** An Arena over a system that only counts, cheap enough to make one for every race. */
final class CountingArena implements SystemMemory, Ticker {
    static final long MIB = 1 << 20;

    private static final Settings SETTINGS = Settings.DEFAULTS.withSpec("Arena:limit=4m");

    final AtomicInteger mappings = new AtomicInteger();
    final AtomicLong residentBytes = new AtomicLong();
    final CoalescingPool pool = ArenaProvider.create(SETTINGS, new Machine(this, notice -> {}), this);

    private final AtomicLong nextAddress = new AtomicLong();

    int residentMib() {
        return (int) (residentBytes.get() / MIB);
    }

    @Override
    public long map(long bytes) {
        mappings.incrementAndGet();
        return nextAddress.addAndGet(1L << 40);
    }

    @Override
    public long mapHugetlb(long bytes) {
        return map(bytes);
    }

    @Override
    public void unmap(long address, long bytes) {
        mappings.decrementAndGet();
    }

    @Override
    public void populate(long address, long bytes) {
        residentBytes.addAndGet(bytes);
    }

    @Override
    public void purge(long address, long bytes) {
        residentBytes.addAndGet(-bytes);
    }

    @Override
    public void advise(long address, long bytes, boolean huge) {}

    @Override
    public @Nullable String whyNoPageControl() {
        return null;
    }

    @Override
    public @Nullable String whyNoHugePages() {
        return null;
    }

    @Override
    public long availableBytes() {
        return Long.MAX_VALUE;
    }

    @Override
    public long hugePageBytes(LongPredicate starts) {
        return 0;
    }

    @Override
    public long nanos() {
        return 0;
    }

    @Override
    public Runnable repeat(Runnable task, long periodNanos) {
        return () -> {};
    }
}
