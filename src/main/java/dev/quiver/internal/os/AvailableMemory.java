package dev.quiver.internal.os;

import static dev.quiver.internal.os.Cgroup.NO_LIMIT;
import static dev.quiver.internal.os.KernelFiles.field;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * How much more memory this process could touch before the kernel kills something: the least that the machine and each
 * enclosing cgroup have left. Usage is the whole cgroup's, so other processes and shared memory count, and cache that
 * the kernel would drop does not. Every figure is {@link Long#MAX_VALUE} where the system does not say.
 */
public final class AvailableMemory {
    /** What other processes take meanwhile goes unseen, so a reading is trusted only briefly. */
    private static final long TRUSTED_NANOS = 100_000_000L;

    /** A reading serves until this share of its room is asked for, so readings come more often as room runs out. */
    private static final long TRUSTED_SHARE = 8;

    /** Kept back from pools, so that the JVM can still build, throw and log the refusal. */
    private static final long MOST_HEADROOM_BYTES = 32L << 20;

    /** The same for a small container. */
    private static final long HEADROOM_SHARE = 32;

    private static volatile @Nullable AvailableMemory ofThisProcess;

    private final KernelFiles files;
    private final List<Cgroup> groups;
    private final LongSupplier clockNanos;
    private final long headroomBytes;
    private volatile @Nullable Reading last;

    private record Reading(long nanos, long roomBytes, AtomicLong askedBytes) {}

    AvailableMemory(KernelFiles files, LongSupplier clockNanos) {
        this.files = files;
        this.clockNanos = clockNanos;
        groups = Cgroup.enclosing(files);
        headroomBytes = Math.min(MOST_HEADROOM_BYTES, totalBytes() / HEADROOM_SHARE);
    }

    /** Not made in a class initializer, which one {@code OutOfMemoryError} would break for good. */
    public static AvailableMemory ofThisProcess() {
        AvailableMemory room = ofThisProcess;
        if (room == null) {
            room = new AvailableMemory(KernelFiles.REAL, System::nanoTime);
            ofThisProcess = room;
        }
        return room;
    }

    /**
     * The room for a pool that is about to grow, swap included and headroom kept back. It takes no lock and seldom
     * reads a file, but an answer below {@code wantedBytes} always comes from a new reading.
     *
     * @param wantedBytes the growth, with any that was granted earlier and is not yet touched
     */
    public long bytesFor(long wantedBytes) {
        long now = clockNanos.getAsLong();
        Reading reading = last;
        if (reading != null && now - reading.nanos < TRUSTED_NANOS) {
            long trustedBytes = reading.roomBytes / TRUSTED_SHARE;
            if (wantedBytes <= trustedBytes) {
                long earlierBytes = reading.askedBytes.getAndAdd(wantedBytes);
                if (earlierBytes <= trustedBytes - wantedBytes) {
                    return reading.roomBytes == NO_LIMIT ? NO_LIMIT : reading.roomBytes - earlierBytes;
                }
            }
        }
        long roomBytes = read(true);
        roomBytes = roomBytes == NO_LIMIT ? NO_LIMIT : Math.max(0, roomBytes - headroomBytes);
        last = new Reading(now, roomBytes, new AtomicLong(Math.min(wantedBytes, roomBytes)));
        return roomBytes;
    }

    /** The room in memory alone, read now. */
    public long bytesWithoutSwap() {
        return read(false);
    }

    /** The tightest limit of the cgroups. */
    public long containerLimitBytes() {
        long limit = NO_LIMIT;
        for (Cgroup group : groups) {
            limit = Math.min(limit, group.limitBytes());
        }
        return limit;
    }

    /** The container's memory, or the machine's where that is less. */
    public long totalBytes() {
        return Math.min(containerLimitBytes(), field(files.lines("/proc/meminfo"), "MemTotal", NO_LIMIT));
    }

    private long read(boolean withSwap) {
        List<String> meminfo = files.lines("/proc/meminfo");
        long swap = withSwap ? field(meminfo, "SwapFree", 0) : 0;
        for (Cgroup group : groups) {
            swap = swap == 0 ? 0 : Math.min(swap, group.swapRoomBytes());
        }
        long room = plus(field(meminfo, "MemAvailable", NO_LIMIT), swap + zfsCacheBytes());
        for (Cgroup group : groups) {
            room = Math.min(room, plus(group.memoryRoomBytes(), swap > 0 && group.swapsAtItsLimit() ? swap : 0));
            room = Math.min(room, group.combinedRoomBytes());
        }
        return room;
    }

    /** ZFS gives its cache back on demand, down to a floor, but the kernel does not count it as available. */
    private long zfsCacheBytes() {
        long bytes = 0;
        for (String line : files.lines("/proc/spl/kstat/zfs/arcstats")) {
            long value = KernelFiles.parse(line.substring(line.lastIndexOf(' ') + 1), 0);
            bytes += line.startsWith("size ") ? value : line.startsWith("c_min ") ? -value : 0;
        }
        return Math.max(0, bytes);
    }

    private static long plus(long roomBytes, long swapBytes) {
        return roomBytes == NO_LIMIT ? NO_LIMIT : roomBytes + swapBytes;
    }
}
