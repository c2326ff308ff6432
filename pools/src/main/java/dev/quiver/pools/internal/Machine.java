package dev.quiver.pools.internal;

import dev.quiver.internal.os.Libc;
import dev.quiver.internal.os.SystemCallException;
import dev.quiver.internal.os.SystemMemory;
import dev.quiver.internal.text.Notices;
import dev.quiver.internal.text.Units;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One pool's view of the system: it counts the calls, and says once what it had to fall back to. */
public final class Machine {
    /** A call holds up every {@code mmap} in the process, and so every thread start, for as long as it runs. */
    private static final long POPULATE_SLICE_BYTES = 2L << 20;

    /** Returning pages is some twenty times quicker, and a slice must not split the largest huge page in use. */
    public static final long PURGE_SLICE_BYTES = 32L << 20;

    private final SystemMemory system;
    private final Consumer<String> notices;
    private final Set<String> said = ConcurrentHashMap.newKeySet();
    private final AtomicLong calls = new AtomicLong();
    private final PendingGrowth grants;
    private final AddressBudget addressBudget;
    private volatile boolean canPopulate;

    public Machine(SystemMemory system, Consumer<String> notices) {
        this(system, notices, new PendingGrowth(system), new AddressBudget(system, System::nanoTime));
    }

    private Machine(SystemMemory system, Consumer<String> notices, PendingGrowth grants, AddressBudget addressBudget) {
        this.system = system;
        this.addressBudget = addressBudget;
        this.grants = grants;
        this.notices = notices;
        canPopulate = system.whyNoPageControl() == null;
    }

    public static Machine real() {
        return new Machine(Real.SYSTEM, Notices::once, Real.GRANTS, Real.ADDRESS_BUDGET);
    }

    public @Nullable String whyNoPageControl() {
        return system.whyNoPageControl();
    }

    public @Nullable String whyNoHugePages() {
        return system.whyNoHugePages();
    }

    /** Runs the class initializers behind the first growth, that of {@link Units} too: one that fails does so for good. */
    public void prepare() {
        system.availableBytes(Units.roundUp(0, 1));
    }

    public long basePageBytes() {
        return system.basePageBytes();
    }

    public long transparentPageBytes() {
        return system.transparentPageBytes();
    }

    public boolean limitsAddresses() {
        return system.limitsAddresses();
    }

    public PendingGrowth grants() {
        return grants;
    }

    public AddressBudget addressBudget() {
        return addressBudget;
    }

    public long reserve(long bytes) throws SystemCallException {
        countCall();
        return system.reserve(bytes);
    }

    public void commit(long address, long bytes) throws SystemCallException {
        countCall();
        system.commit(address, bytes);
    }

    public void decommit(long address, long bytes) throws SystemCallException {
        countCall();
        system.decommit(address, bytes);
    }

    public long map(long bytes) throws SystemCallException {
        countCall();
        return system.map(bytes);
    }

    public long mapHugetlb(long bytes) throws SystemCallException {
        countCall();
        return system.mapHugetlb(bytes);
    }

    public void unmap(long address, long bytes) throws SystemCallException {
        countCall();
        system.unmap(address, bytes);
    }

    /** Says whether the kernel took the advice, which counts for the pages that are touched from now on. */
    public boolean advise(long address, long bytes, boolean huge) {
        try {
            if (bytes > 0) {
                countCall();
                system.advise(address, bytes, huge);
            }
            return true;
        } catch (SystemCallException e) {
            if (huge) {
                notice("the kernel refused huge pages (" + e.getMessage() + "), so Arena uses small pages.");
            }
            return false;
        }
    }

    public void purge(long address, long bytes) throws SystemCallException {
        for (long done = 0; done < bytes; done += PURGE_SLICE_BYTES) {
            countCall();
            system.purge(address + done, Math.min(PURGE_SLICE_BYTES, bytes - done));
        }
    }

    public boolean move(long from, long to, long bytes) throws SystemCallException {
        countCall();
        return system.move(from, to, bytes);
    }

    /** Touching more than there is wakes the kernel's OOM killer instead of failing, so growth asks first. */
    public void checkAvailable(long bytes) throws SystemCallException {
        grants.spareBytes(bytes, List.of());
    }

    /** Backs the pages, by the quickest means that this system has. */
    public void populate(long address, long bytes) throws SystemCallException {
        for (long done = 0; done < bytes; done += POPULATE_SLICE_BYTES) {
            populateSlice(address + done, Math.min(POPULATE_SLICE_BYTES, bytes - done));
        }
    }

    /**
     * In the extents with these starts and ends. The kernel counts by mapping, and one from {@code malloc} can hold several
     * extents and other things besides.
     */
    public long hugePageBytesWithin(NavigableMap<Long, Long> ends) {
        return ends.isEmpty()
                ? 0
                : system.hugePageBytesWithin((start, end) -> {
                    long bytes = 0;
                    for (Map.Entry<Long, Long> extent = ends.lowerEntry(end);
                            extent != null && extent.getValue() > start;
                            extent = ends.lowerEntry(extent.getKey())) {
                        bytes += Math.min(end, extent.getValue()) - Math.max(start, extent.getKey());
                    }
                    return bytes;
                });
    }

    /** For a call that the JVM makes on the pool's behalf. */
    public void countCall() {
        calls.incrementAndGet();
    }

    public long calls() {
        return calls.get();
    }

    public void notice(String message) {
        if (said.add(message)) {
            notices.accept(message);
        }
    }

    public void noticeKept(SystemCallException e) {
        notice("idle memory could not be returned (" + e.getMessage() + "), so the pool keeps it.");
    }

    private void populateSlice(long address, long bytes) throws SystemCallException {
        if (canPopulate) {
            try {
                countCall();
                system.populate(address, bytes);
                return;
            } catch (SystemCallException e) {
                if (e.errno() != Libc.EINVAL) {
                    throw e;
                }
                canPopulate = false;
                notice("this kernel cannot populate pages in one call (Linux 5.14 can), so each page is touched.");
            }
        }
        system.touch(address, bytes);
    }

    /** All pools draw on the same memory, so they share what has been granted of it. */
    private static final class Real {
        static final SystemMemory SYSTEM = SystemMemory.ofThisMachine();
        static final PendingGrowth GRANTS = new PendingGrowth(SYSTEM);
        static final AddressBudget ADDRESS_BUDGET = new AddressBudget(SYSTEM, System::nanoTime);
    }
}
