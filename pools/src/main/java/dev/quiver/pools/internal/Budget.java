package dev.quiver.pools.internal;

import dev.quiver.internal.pool.Cap;
import dev.quiver.internal.pool.Exhaustion;
import dev.quiver.spi.Block;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Counts bytes against a limit, for pools that keep no table of their own.
 *
 * <p>The JVM can throw at any call, also at those that would undo a failed request. So a {@link Lease} exists before
 * its bytes are counted, and one that fails is put on a list by assignments alone. The next caller finishes it.
 */
public final class Budget {
    private final String pool;
    private final Cap cap;
    private final AtomicLong leases = new AtomicLong();
    private final AtomicLong peakBytes = new AtomicLong();
    private final Object settling = new Object();
    private volatile @Nullable Lease unfinished;

    public Budget(String pool, Cap cap) {
        this.pool = pool;
        this.cap = cap;
    }

    /** Notes a peak that was really reached; bytes that were taken for a request that then failed do not count. */
    public void notePeak(long bytes) {
        long peak;
        do {
            peak = peakBytes.get();
        } while (bytes > peak && !peakBytes.compareAndSet(peak, bytes));
    }

    public long usedBytes() {
        settle();
        return cap.ownBytes();
    }

    public long leases() {
        settle();
        return Math.max(0, leases.get());
    }

    public long peakBytes() {
        return peakBytes.get();
    }

    private void take(long bytes) {
        settle();
        if (!cap.tryTake(bytes)) {
            throw Exhaustion.atLimit(pool, bytes, cap);
        }
    }

    private void settle() {
        if (unfinished != null) {
            synchronized (settling) {
                for (Lease lease = unfinished; lease != null; lease = lease.next) {
                    lease.finish();
                    unfinished = lease.next;
                }
            }
        }
    }

    /** A block whose bytes count in a budget. */
    public abstract static class Lease implements Block {
        protected final long bytes;

        private final Budget budget;
        private @Nullable Lease next;

        protected Lease(Budget budget, long bytes) {
            this.budget = budget;
            this.bytes = bytes;
        }

        /** Gets the memory, and notes each thing in a field as soon as it has it. */
        protected abstract void acquire();

        /**
         * Returns what those fields hold and clears them, so that it may be called again if it throws.
         *
         * @return false where the system has kept the memory, which then goes on counting
         */
        protected abstract boolean free();

        /** Counts the bytes and acquires the memory, or throws and keeps neither. */
        public final Block open() {
            budget.take(bytes);
            try {
                budget.leases.incrementAndGet();
                acquire();
                return this;
            } catch (RuntimeException | Error e) {
                synchronized (budget.settling) {
                    next = budget.unfinished;
                    budget.unfinished = this;
                }
                budget.settle();
                throw e;
            }
        }

        @Override
        public void release() {
            try {
                finish();
            } catch (RuntimeException | Error e) {
                synchronized (budget.settling) {
                    next = budget.unfinished;
                    budget.unfinished = this;
                }
                throw e;
            }
        }

        private void finish() {
            if (free()) {
                budget.cap.giveBack(bytes);
                budget.leases.decrementAndGet();
            }
        }
    }
}
