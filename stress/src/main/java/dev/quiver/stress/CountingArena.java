package dev.quiver.stress;

import dev.quiver.internal.os.SystemMemory;
import dev.quiver.internal.settings.Settings;
import dev.quiver.pools.internal.Machine;
import dev.quiver.pools.internal.arena.ArenaProvider;
import dev.quiver.pools.internal.heap.CoalescingPool;
import dev.quiver.pools.internal.heap.Ticker;
import dev.quiver.spi.PoolExhaustedException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/** An Arena over a system that only counts, cheap enough to make one for every race. */
final class CountingArena implements SystemMemory, Ticker {
    static final long MIB = 1 << 20;

    private static final long PAGE_BYTES = 2 * MIB;
    private static final Settings SETTINGS = Settings.DEFAULTS.withSpec("Arena:limit=4m:pretouch=true");

    final AtomicInteger mappings = new AtomicInteger();

    /**
     * By their addresses: two threads may populate a page that they share. Locked, since a kernel never shows a page as
     * resident while it still counts it as available, and a concurrent set shows an entry before its size has it.
     */
    private final Set<Long> residentPages = new HashSet<>();

    private final AtomicLong nextAddress = new AtomicLong(1L << 46);

    volatile long memoryBytes = Long.MAX_VALUE;
    final CoalescingPool pool = ArenaProvider.create(SETTINGS, new Machine(this, notice -> {}), this);

    /** 1 if the pool gives that many bytes, and 0 if it refuses. */
    int serves(long bytes) {
        try {
            pool.allocate(bytes);
            return 1;
        } catch (PoolExhaustedException e) {
            return 0;
        }
    }

    synchronized int residentMib() {
        return (int) (residentPages.size() * PAGE_BYTES / MIB);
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
    public synchronized void populate(long address, long bytes) {
        for (long at = 0; at < bytes; at += PAGE_BYTES) {
            residentPages.add(address + at);
        }
    }

    @Override
    public synchronized void purge(long address, long bytes) {
        residentPages.removeIf(page -> page >= address && page < address + bytes);
    }

    @Override
    public synchronized boolean move(long from, long to, long bytes) {
        if (residentPages.remove(from)) {
            residentPages.add(to);
        }
        return true;
    }

    @Override
    public synchronized long residentBytes(long address, long bytes) {
        return residentPages.stream()
                        .filter(page -> page >= address && page < address + bytes)
                        .count()
                * PAGE_BYTES;
    }

    @Override
    public long reserve(long bytes) {
        return map(bytes);
    }

    @Override
    public void commit(long address, long bytes) {}

    @Override
    public void decommit(long address, long bytes) {
        purge(address, bytes);
    }

    @Override
    public long basePageBytes() {
        return 4096;
    }

    @Override
    public long transparentPageBytes() {
        return PAGE_BYTES;
    }

    @Override
    public boolean limitsAddresses() {
        return false;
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
    public synchronized long availableBytes(long wantedBytes) {
        return memoryBytes - residentPages.size() * PAGE_BYTES;
    }

    @Override
    public long mappings() {
        return 0;
    }

    @Override
    public long hugePageBytesWithin(LongBinaryOperator ownBytes) {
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
