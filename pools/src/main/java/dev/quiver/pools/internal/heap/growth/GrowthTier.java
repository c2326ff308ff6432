package dev.quiver.pools.internal.heap.growth;

import static dev.quiver.pools.internal.heap.base.Invariants.check;

import dev.quiver.internal.os.SystemCallException;
import dev.quiver.internal.text.Units;
import dev.quiver.pools.internal.Machine;
import dev.quiver.pools.internal.PendingGrowth.Grant;
import dev.quiver.pools.internal.heap.base.Context;
import dev.quiver.pools.internal.heap.base.Holdings;
import dev.quiver.pools.internal.heap.base.SpinLock;
import dev.quiver.pools.internal.heap.base.StackProbe;
import dev.quiver.pools.internal.heap.base.Stagger;
import dev.quiver.spi.Block;
import dev.quiver.spi.Hint;
import dev.quiver.spi.PoolSettings.Pretouch;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Hands out {@link GrowthRange}s. A range keeps its pages for the next buffer. A thread gets the lowest of those that it
 * had before, so a loop that builds the same table gives each column its own pages again.
 */
public final class GrowthTier {
    /** Smaller buffers are copied in less time than a system call takes. */
    private static final long LEAST_SPARSE_BYTES = 64 << 10;

    /** Up to here, one that is written whole gains more by sharing a huge page, and so an entry of the TLB. */
    private static final long LEAST_DENSE_BYTES = 256 << 10;

    /** The most that a vector with 32-bit offsets can have. A larger one is copied once for every two doublings. */
    private static final long LEAST_ROOM_BYTES = 2L << 30;

    private static final int ROOM_FACTOR = 4;

    /** From here on a buffer fills a huge page, and gains enough to be given the last of the addresses. */
    private static final long LARGE_BYTES = 2L << 20;

    volatile boolean hasOrphans;

    final Machine machine;
    final long pageBytes;

    /** A huge page, or as much where there are none. */
    final long unitBytes;

    final boolean huge;
    final boolean pretouches;

    private final Context context;
    private final Holdings holdings;
    private final Runnable afterRelease;
    private final boolean hasAddresses;
    private final AtomicLong allocations = new AtomicLong();

    private final SpinLock lock = new SpinLock();
    private final BitSet free = new BitSet();

    /** Replaced whole. */
    private volatile GrowthRange[] ranges = {};

    private long liveBytes;

    /**
     * @param hugePageBytes 0 for small pages throughout
     * @param afterRelease must not fail
     */
    public GrowthTier(Context context, long hugePageBytes, Runnable afterRelease) {
        this.context = context;
        this.afterRelease = afterRelease;
        machine = context.machine();
        holdings = context.holdings();
        pageBytes = machine.basePageBytes();
        huge = hugePageBytes > 0;
        unitBytes = Math.max(hugePageBytes, LARGE_BYTES);
        pretouches = context.pretouch() == Pretouch.ALWAYS;
        hasAddresses = !machine.limitsAddresses();
    }

    /** Whether such a buffer belongs here. A large sparse one does for the small pages at its start. */
    public boolean suits(long bytes, Hint hint) {
        if (!hint.isGrowing()) {
            return hasAddresses && !pretouches && bytes > GrowthRange.SMALL_PAGES_BYTES;
        }
        return hasAddresses
                && bytes >= (pretouches ? LARGE_BYTES : hint.isSparse() ? LEAST_SPARSE_BYTES : LEAST_DENSE_BYTES);
    }

    /** Null at the limit, and where the process is short of addresses or mappings. */
    public @Nullable Block take(long bytes, Hint hint) {
        long roomBytes = Math.max(hint.isGrowing() ? LEAST_ROOM_BYTES : 0, ROOM_FACTOR * bytes);
        GrowthRange range = claim(hint, hint.isGrowing() ? roomBytes : bytes);
        boolean done = false;
        try {
            boolean staggered = !pretouches && holdings.cap.allowsPadding(bytes);
            range.offsetBytes = staggered ? range.index % Stagger.LINES * Stagger.LINE_BYTES : 0;
            done = (range.isMapped() || range.map(roomBytes, bytes < LARGE_BYTES)) && extend(range, bytes);
            return done ? range : null;
        } finally {
            if (!done) {
                putAway(range);
            }
        }
    }

    /** Returns idle bytes until they make up that many, from the highest range down. */
    public void returnIdle(long bytes) {
        GrowthRange[] all = ranges;
        long leftBytes = bytes;
        for (int index = all.length - 1; index >= 0 && leftBytes > 0; index--) {
            leftBytes -= shrink(all[index], 0, leftBytes);
        }
    }

    /** Returns what has not been used for that long. */
    public void returnExpired(long idleNanos) {
        long nowNanos = context.nanos();
        for (GrowthRange range : ranges) {
            lock.lock();
            long keptBytes = Long.MAX_VALUE;
            if (idleNanos == 0 || nowNanos - range.filledNanos >= idleNanos) {
                keptBytes = idleNanos == 0 || nowNanos - range.releasedNanos >= idleNanos ? 0 : range.recentBytes;
                range.filledNanos = keptBytes == 0 ? nowNanos : range.releasedNanos;
                range.recentBytes = 0;
            }
            lock.unlock();
            shrink(range, keptBytes, Long.MAX_VALUE);
        }
    }

    /** For a closed pool: the addresses go too. Until then they stay readable, as freed memory is under Arrow's managers. */
    public void returnAll() {
        for (GrowthRange range : ranges) {
            lock.lock();
            boolean unmaps = free.get(range.index) && !range.inTransit && range.isMapped();
            range.inTransit |= unmaps;
            lock.unlock();
            if (unmaps) {
                unmap(range);
            } else {
                shrink(range, 0, Long.MAX_VALUE);
            }
        }
    }

    public void adoptOrphans() {
        if (hasOrphans) {
            hasOrphans = false;
            for (GrowthRange range : ranges) {
                lock.lock();
                boolean orphaned = range.orphaned;
                if (orphaned) {
                    range.orphaned = false;
                }
                lock.unlock();
                if (orphaned) {
                    putAway(range);
                }
            }
        }
    }

    /** Each growth counts as one, as it does for Arrow. */
    public long allocations() {
        return allocations.get();
    }

    public long live(boolean inBytes) {
        lock.lock();
        try {
            return inBytes ? liveBytes : ranges.length - free.cardinality();
        } finally {
            lock.unlock();
        }
    }

    /** Adds the start and the end of each range. */
    public void addMappings(Map<Long, Long> ends) {
        for (GrowthRange range : ranges) {
            if (range.isMapped()) {
                ends.put(range.start, range.start + range.roomBytes);
            }
        }
    }

    /** Adds its figures to the sums. Valid while no other thread is in the pool. */
    public void checkInvariants(long[] heldAndIdleBytes) {
        check(!lock.isTaken(), "no lock is left held");
        for (GrowthRange range : ranges) {
            check(!range.inTransit && free.get(range.index) == (range.usedBytes == 0), "a range is free or in use");
            check(
                    range.blockBytes <= range.usedBytes && range.usedBytes <= range.heldBytes,
                    "a block lies in held memory");
            heldAndIdleBytes[0] += range.heldBytes;
            heldAndIdleBytes[1] += range.heldBytes - range.usedBytes;
        }
    }

    /** Makes the range's block that large, or leaves it as it is. */
    boolean extend(GrowthRange range, long bytes) {
        if (bytes > range.roomBytes - range.offsetBytes) {
            return false;
        }
        long endBytes = Units.roundUp(range.offsetBytes + bytes, pageBytes);
        long oldEndBytes = range.usedBytes;
        long oldBytes = range.blockBytes;
        long heldBytes = use(range, endBytes, bytes);
        boolean done = false;
        try {
            done = endBytes <= heldBytes || back(range, heldBytes, endBytes);
        } catch (SystemCallException e) {
            // The caller goes on to the ranges, which say what is short.
        } finally {
            if (!done) {
                use(range, oldEndBytes, oldBytes);
            }
        }
        if (done) {
            allocations.incrementAndGet();
            holdings.served(endBytes > heldBytes);
        }
        return done;
    }

    /** If this throws, the block is still the caller's. */
    void release(GrowthRange range) {
        StackProbe.ensure();
        putAway(range);
        afterRelease.run();
    }

    /** The lowest free range with pages from this thread's last such buffer, or else from any thread's, or else with none. */
    private GrowthRange claim(Hint hint, long roomBytes) {
        long threadId = Thread.currentThread().getId();
        lock.lock();
        try {
            GrowthRange best = null;
            int bestRank = 0;
            for (int index = free.nextSetBit(0); index >= 0 && bestRank < 4; index = free.nextSetBit(index + 1)) {
                int rank = rank(ranges[index], hint, roomBytes, threadId);
                best = rank > bestRank ? ranges[index] : best;
                bestRank = Math.max(rank, bestRank);
            }
            if (best == null) {
                best = new GrowthRange(this, ranges.length);
                GrowthRange[] more = Arrays.copyOf(ranges, ranges.length + 1);
                more[best.index] = best;
                // A bit set never shrinks, so it can have this bit again without allocating.
                free.set(best.index);
                ranges = more;
            }
            free.clear(best.index);
            best.hint = hint;
            best.threadId = threadId;
            return best;
        } finally {
            lock.unlock();
        }
    }

    /** Another kind of buffer would keep pages that it does not write. */
    private static int rank(GrowthRange range, Hint hint, long roomBytes, long threadId) {
        if (range.inTransit || !range.isMapped()) {
            return range.inTransit ? 0 : 1;
        }
        if (range.roomBytes < roomBytes || (range.heldBytes > 0 && range.hint != hint)) {
            return 0;
        }
        return range.heldBytes == 0 ? 2 : range.threadId == threadId ? 4 : 3;
    }

    private void unmap(GrowthRange range) {
        try {
            range.unmap();
        } catch (SystemCallException e) {
            machine.noticeKept(e);
        } finally {
            endTransit(range, range.isMapped() ? range.heldBytes : 0);
        }
    }

    /** Marks its bytes as used that far, or as far as they are held, which it returns. */
    private long use(GrowthRange range, long endBytes, long blockBytes) {
        lock.lock();
        for (int tries = 0; range.inTransit; tries++) {
            lock.unlock();
            SpinLock.pause(tries);
            lock.lock();
        }
        long heldBytes = range.heldBytes;
        long usedBytes = Math.min(endBytes, heldBytes);
        holdings.addIdle(range.usedBytes - usedBytes);
        range.usedBytes = usedBytes;
        liveBytes += blockBytes - range.blockBytes;
        range.blockBytes = blockBytes;
        lock.unlock();
        return heldBytes;
    }

    /** Adds new pages to a range that has no idle ones. */
    private boolean back(GrowthRange range, long heldBytes, long endBytes) throws SystemCallException {
        long bytes = endBytes - heldBytes;
        long address = range.start + heldBytes;
        if (bytes > holdings.cap.roomBytes() + holdings.idleBytes()) {
            return false;
        }
        context.makeRoom().accept(bytes);
        Grant grant = new Grant();
        endGrant(range);
        range.grant = grant;
        grant.locate(address, bytes);
        boolean pending = false;
        try {
            context.admit(grant, bytes);
            if (!commit(range, heldBytes, endBytes)) {
                return false;
            }
            pending = !pretouches && (range.hint.isSparse() || context.pretouch() == Pretouch.NEVER);
            if (!pending) {
                machine.populate(address, bytes);
            }
            return true;
        } finally {
            if (pending) {
                grant.handOut(context.nanos());
            } else {
                grant.end();
            }
        }
    }

    private boolean commit(GrowthRange range, long heldBytes, long endBytes) throws SystemCallException {
        if (!holdings.cap.tryTake(endBytes - heldBytes)) {
            return false;
        }
        try {
            range.commit(heldBytes, endBytes);
        } catch (SystemCallException | RuntimeException | Error e) {
            holdings.cap.giveBack(endBytes - heldBytes);
            throw e;
        }
        long nowNanos = context.nanos();
        lock.lock();
        range.heldBytes = endBytes;
        range.usedBytes = endBytes;
        range.filledNanos = nowNanos;
        lock.unlock();
        return true;
    }

    /** Makes no object and no system call. */
    private void putAway(GrowthRange range) {
        endGrant(range);
        long nowNanos = context.nanos();
        lock.lock();
        boolean filled = range.usedBytes == range.heldBytes;
        range.filledNanos = filled ? nowNanos : range.filledNanos;
        range.recentBytes = filled ? 0 : Math.max(range.recentBytes, range.usedBytes);
        range.releasedNanos = nowNanos;
        holdings.addIdle(range.usedBytes);
        range.usedBytes = 0;
        liveBytes -= range.blockBytes;
        range.blockBytes = 0;
        free.set(range.index);
        lock.unlock();
    }

    private static void endGrant(GrowthRange range) {
        if (range.grant != null) {
            range.grant.end();
        }
    }

    /** Returns about that many of the idle bytes past those to keep, a slice at a time, and says how many it did. */
    private long shrink(GrowthRange range, long keptBytes, long wantedBytes) {
        long returnedBytes = 0;
        while (returnedBytes < wantedBytes) {
            lock.lock();
            long heldBytes = range.heldBytes;
            long sliceStart =
                    range.start + heldBytes - Math.min(Machine.PURGE_SLICE_BYTES, wantedBytes - returnedBytes);
            long endBytes =
                    Math.max(Math.max(keptBytes, range.usedBytes), sliceStart / unitBytes * unitBytes - range.start);
            boolean shrinks = endBytes < heldBytes && !range.inTransit;
            range.inTransit |= shrinks;
            lock.unlock();
            if (!shrinks || !decommit(range, endBytes)) {
                break;
            }
            returnedBytes += heldBytes - endBytes;
        }
        return returnedBytes;
    }

    private boolean decommit(GrowthRange range, long endBytes) {
        boolean done = false;
        holdings.beginTransit();
        try {
            machine.decommit(range.start + endBytes, range.heldBytes - endBytes);
            done = true;
        } catch (SystemCallException e) {
            machine.noticeKept(e);
        } finally {
            endTransit(range, done ? endBytes : range.heldBytes);
            holdings.endTransit();
        }
        return done;
    }

    private void endTransit(GrowthRange range, long heldBytes) {
        lock.lock();
        holdings.addIdle(heldBytes - range.heldBytes);
        holdings.cap.giveBack(range.heldBytes - heldBytes);
        range.heldBytes = heldBytes;
        range.inTransit = false;
        lock.unlock();
    }
}
