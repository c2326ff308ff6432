package dev.quiver.pools.internal;

import static java.util.Objects.requireNonNull;

import dev.quiver.internal.os.Libc;
import dev.quiver.internal.os.SystemCallException;
import dev.quiver.internal.os.SystemMemory;
import dev.quiver.internal.text.Units;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Growth that has been allowed, and that the system's own figures do not show yet because its pages are still being
 * touched. Without it, four threads could each be given the last gibibyte.
 *
 * <p>A buffer that was handed out untouched may never be written, and must not count for ever. It stops counting when
 * it is released, when its thread comes back for more, or after {@link #WRITING_NANOS}.
 */
public final class PendingGrowth {
    /** Time to write a few gibibytes. */
    private static final long WRITING_NANOS = 2_000_000_000L;

    private final SystemMemory system;

    /** Replaced whole, so that no lock is held while the system is asked. */
    private final AtomicReference<Books> books = new AtomicReference<>(new Books(List.of(), 0));

    /** @param admittedBytes of all grants so far, ended or not */
    private record Books(List<Grant> open, long admittedBytes) {}

    PendingGrowth(SystemMemory system) {
        this.system = system;
    }

    /** One growth. It counts from {@link PendingGrowth#admit} on. */
    public static final class Grant {
        private final long threadId = Thread.currentThread().getId();
        private long bytes;
        private long address;
        private long handedOutNanos;
        private volatile long spanBytes;
        private volatile boolean handedOut;
        private volatile boolean ended;

        /** Says where its pages will come in. */
        public void locate(long address, long spanBytes) {
            this.address = address;
            this.spanBytes = spanBytes;
        }

        /** The user now has the buffer, and has yet to touch it. */
        public void handOut(long nowNanos) {
            handedOutNanos = nowNanos;
            handedOut = true;
        }

        public void end() {
            ended = true;
        }

        private boolean counts(long nowNanos) {
            return !ended
                    && !(handedOut
                            && (threadId == Thread.currentThread().getId()
                                    || nowNanos - handedOutNanos > WRITING_NANOS));
        }
    }

    /** Counts the bytes as in flight, or throws if the system could not back them on top of the others. */
    public void admit(Grant grant, long bytes, long nowNanos) throws SystemCallException {
        grant.bytes = Math.max(0, bytes);
        Books asked = null;
        long spareBytes = 0;
        while (true) {
            Books before = requireNonNull(books.get());
            List<Grant> open = new ArrayList<>(before.open.size() + 1);
            for (Grant other : before.open) {
                if (other.counts(nowNanos)) {
                    open.add(other);
                }
            }
            // An answer serves again, or threads that keep coming first could make this one read files for ever.
            if (asked == null || before.admittedBytes - asked.admittedBytes > spareBytes) {
                spareBytes = spareBytes(grant.bytes, open);
                asked = before;
            }
            open.add(grant);
            if (books.compareAndSet(before, new Books(open, before.admittedBytes + grant.bytes))) {
                return;
            }
        }
    }

    /** What would be left after those bytes and the others; throws if they do not fit. */
    long spareBytes(long bytes, List<Grant> others) throws SystemCallException {
        long inFlightBytes = 0;
        for (Grant other : others) {
            inFlightBytes += other.bytes;
        }
        long availableBytes = system.availableBytes(bytes + inFlightBytes);
        if (bytes + inFlightBytes > availableBytes && inFlightBytes > 0) {
            inFlightBytes = untouchedBytes(others);
            availableBytes = system.availableBytes(bytes + inFlightBytes);
        }
        if (bytes + inFlightBytes > availableBytes) {
            String taken =
                    inFlightBytes == 0 ? "" : ", and other threads are taking " + Units.formatBytes(inFlightBytes);
            throw new SystemCallException(
                    "only " + Units.formatBytes(availableBytes) + " is available" + taken, Libc.ENOMEM);
        }
        return availableBytes - inFlightBytes - Math.max(0, bytes);
    }

    /** What is touched already shows in the system's figure, and must not count twice. */
    private long untouchedBytes(List<Grant> grants) {
        long bytes = 0;
        for (Grant grant : grants) {
            long spanBytes = grant.spanBytes;
            if (!grant.ended) {
                bytes += spanBytes == 0
                        ? grant.bytes
                        : Math.min(grant.bytes, spanBytes - system.residentBytes(grant.address, spanBytes));
            }
        }
        return bytes;
    }
}
