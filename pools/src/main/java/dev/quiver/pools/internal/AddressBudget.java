package dev.quiver.pools.internal;

import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.SystemMemory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * What all pools together may take of the process's mappings and addresses in order to be faster or leaner. The JVM dies
 * when it runs out of either. Whatever is refused here has a plainer way.
 */
public final class AddressBudget {
    /** A thirty-second of what x86-64 has. */
    private static final long MOST_ADDRESS_BYTES = 1L << 42;

    /** The same share of a smaller address space. Linux maps from its top down, so any mapping shows its size. */
    private static final long ADDRESS_SHARE = 32;

    /** Each count reads a line for every mapping, so those must stay few even where the kernel allows millions. */
    private static final long MOST_MAPPINGS = 1 << 14;

    /** How often they are counted at most, once half of them are spent. */
    private static final long RECOUNT_NANOS = 1_000_000_000L;

    private final SystemMemory system;
    private final LongSupplier clockNanos;
    private final AtomicLong addressBytes = new AtomicLong();
    private final AtomicLong spareMappings = new AtomicLong();
    private volatile long mostAddressBytes = MOST_ADDRESS_BYTES;
    private volatile boolean scarce;
    private volatile long countedNanos;

    AddressBudget(SystemMemory system, LongSupplier clockNanos) {
        this.system = system;
        this.clockNanos = clockNanos;
    }

    /** The kernel joins mappings without a word, so none is given back: they are counted anew when the spare ones run out. */
    public boolean tryAddMappings(int count) {
        long nowNanos = clockNanos.getAsLong();
        if (spareMappings.get() < count && (!scarce || nowNanos - countedNanos >= RECOUNT_NANOS)) {
            long spare = Math.min(MOST_MAPPINGS, ProcFiles.mostMappings() / 4) - system.mappings();
            spareMappings.set(spare);
            countedNanos = nowNanos;
            scarce = spare < MOST_MAPPINGS / 2;
        }
        return spareMappings.addAndGet(-count) >= 0;
    }

    /** With {@code leavesSome}, the last quarter is left to those that gain more by it. */
    public boolean tryAddAddresses(long bytes, boolean leavesSome) {
        if (addressBytes.addAndGet(bytes) <= (leavesSome ? mostAddressBytes / 4 * 3 : mostAddressBytes)) {
            return true;
        }
        addressBytes.addAndGet(-bytes);
        return false;
    }

    public void mappedAt(long address) {
        mostAddressBytes = Math.min(mostAddressBytes, 2 * Long.highestOneBit(address) / ADDRESS_SHARE);
    }

    public void removeAddresses(long bytes) {
        addressBytes.addAndGet(-bytes);
    }
}
