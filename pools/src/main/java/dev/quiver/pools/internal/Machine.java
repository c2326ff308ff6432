package dev.quiver.pools.internal;

import dev.quiver.internal.Notices;
import dev.quiver.internal.Units;
import dev.quiver.internal.os.Libc;
import dev.quiver.internal.os.SystemCallException;
import dev.quiver.internal.os.SystemMemory;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** One pool's view of the system: it counts the calls, and says once what it had to fall back to. */
public final class Machine {
    /**
     * Populating more than the machine has wakes the kernel's OOM killer instead of failing, so large growth asks
     * first. Asking reads /proc, which is under 1% of the work from this size on.
     */
    private static final long ASK_FIRST_BYTES = 256L << 20;

    private final SystemMemory system;
    private final Consumer<String> notices;
    private final Set<String> said = ConcurrentHashMap.newKeySet();
    private final LongAdder calls = new LongAdder();
    private volatile boolean canPopulate;

    public Machine(SystemMemory system, Consumer<String> notices) {
        this.system = system;
        this.notices = notices;
        canPopulate = system.whyNoPageControl() == null;
    }

    public static Machine real() {
        return new Machine(SystemMemory.ofThisMachine(), Notices::once);
    }

    public @Nullable String whyNoPageControl() {
        return system.whyNoPageControl();
    }

    public @Nullable String whyNoHugePages() {
        return system.whyNoHugePages();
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

    public void advise(long address, long bytes, boolean huge) throws SystemCallException {
        countCall();
        system.advise(address, bytes, huge);
    }

    public void purge(long address, long bytes) throws SystemCallException {
        countCall();
        system.purge(address, bytes);
    }

    public void checkAvailable(long bytes) throws SystemCallException {
        long available = bytes < ASK_FIRST_BYTES ? Long.MAX_VALUE : system.availableBytes();
        if (bytes > available) {
            throw new SystemCallException("only " + Units.formatBytes(available) + " is available", Libc.ENOMEM);
        }
    }

    /** Backs the pages, by the quickest means that this system has. */
    public void populate(long address, long bytes) throws SystemCallException {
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

    public long hugePageBytes(LongPredicate starts) {
        return system.hugePageBytes(starts);
    }

    /** For a call that the JVM makes on the pool's behalf. */
    public void countCall() {
        calls.increment();
    }

    public long calls() {
        return calls.sum();
    }

    public void notice(String message) {
        if (said.add(message)) {
            notices.accept(message);
        }
    }
}
