package dev.quiver.pools;

import dev.quiver.SettingsException;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.RawMemory;
import dev.quiver.internal.settings.Settings;
import dev.quiver.pools.internal.Machine;
import dev.quiver.pools.internal.arena.ArenaProvider;
import dev.quiver.pools.internal.direct.DirectProvider;
import dev.quiver.pools.internal.heap.CoalescingPool;
import dev.quiver.pools.internal.heap.Ticker;
import dev.quiver.spi.Block;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

/** Programs that run short of something, each in a JVM of its own. The first argument is a pool with its settings. */
final class Mishaps {
    private static final int MIB = 1 << 20;

    /** A hit, a new slab, a span, and one that is handed out untouched. */
    private static final int[] SIZES = {64, 1024, 40_000, 300_000, 3 * MIB, 9 * MIB};

    /** The idle thread must not be in the pool while a program checks its invariants. */
    private static final Ticker NEVER_TICKS = new Ticker() {
        @Override
        public long nanos() {
            return 0;
        }

        @Override
        public Runnable repeat(Runnable task, long periodNanos) {
            return () -> {};
        }
    };

    private static Object[] ballast;

    private Mishaps() {}

    /** Uses the pool with the heap full but for 0 to 23 small objects. */
    static final class FullHeap {
        public static void main(String[] args) {
            CoalescingPool pool = open(args[0], NEVER_TICKS);
            Block[] blocks = new Block[SIZES.length];
            int errors = 0;
            for (int spare = 0; spare < 24; spare++) {
                fillHeap(spare);
                for (int i = 0; i < blocks.length; i++) {
                    try {
                        blocks[i] = pool.allocate(SIZES[(i + spare) % SIZES.length]);
                    } catch (OutOfMemoryError e) {
                        errors++;
                    }
                }
                for (int i = 0; i < blocks.length; i++) {
                    if (blocks[i] != null) {
                        blocks[i].release();
                        blocks[i] = null;
                    }
                }
                try {
                    pool.trim();
                } catch (OutOfMemoryError e) {
                    errors++;
                }
                ballast = null;
                pool.checkInvariants();
            }
            describe(pool, errors);
        }
    }

    /** Allocates and frees at every depth of a recursion that overflows, 1,000 times. */
    static final class DeepRecursion {
        private static final Block[] HELD = new Block[40];
        private static CoalescingPool pool;
        private static int errors;
        private static int step;

        public static void main(String[] args) {
            pool = open(args[0], NEVER_TICKS);
            for (int round = 0; round < Integer.parseInt(args[1]); round++) {
                descend();
                pool.checkInvariants();
            }
            for (Block block : HELD) {
                if (block != null) {
                    block.release();
                }
            }
            describe(pool, errors);
        }

        /** Goes to the end of the stack, and works on the way back until there is room for all that it tries. */
        @SuppressWarnings("InfiniteRecursion")
        private static int descend() {
            int successes;
            try {
                successes = descend();
            } catch (StackOverflowError e) {
                successes = 0;
            }
            if (successes < 30) {
                try {
                    int slot = step++ % HELD.length;
                    if (HELD[slot] != null) {
                        HELD[slot].release();
                        HELD[slot] = null;
                    }
                    HELD[slot] = pool.allocate(SIZES[step / 7 % (step % 64 == 0 ? SIZES.length : 4)]);
                    if (step % 5_000 == 0) {
                        pool.trim();
                    }
                    return successes + 1;
                } catch (StackOverflowError e) {
                    errors++;
                }
            }
            return successes;
        }
    }

    /** Keeps the heap full over many ticks, and then waits for idle memory to go back. */
    static final class FullHeapWhileIdle {
        public static void main(String[] args) throws InterruptedException {
            CoalescingPool pool = open(args[0], Ticker.real());
            Block block = pool.allocate(3 * MIB);
            AtomicInteger ticks = new AtomicInteger();
            Ticker.real().repeat(ticks::incrementAndGet, 10_000_000);
            awaitTicks(ticks, 1);
            fillHeap(0);
            block.release();
            awaitTicks(ticks, 20);
            ballast = null;
            pool.allocate(5 * MIB).release();
            while (pool.quickStatistics().heldBytes() > 0) {
                Thread.sleep(10);
            }
            System.out.println("returned");
        }

        private static void awaitTicks(AtomicInteger ticks, int more) throws InterruptedException {
            int last = ticks.get() + more;
            do {
                Thread.sleep(1);
            } while (ticks.get() < last);
        }
    }

    static final class ReadsLate {
        public static void main(String[] args) throws InterruptedException {
            CoalescingPool pool = open(args[0], Ticker.real());
            Block block = pool.allocate(64 << 10);
            long address = block.address() + (32 << 10);
            RawMemory.putLong(address, 42);
            block.release();
            while (pool.quickStatistics().heldBytes() > 0) {
                Thread.sleep(10);
            }
            pool.trim();
            System.out.println("read " + RawMemory.getLong(address));
        }
    }

    /** Prints what one small buffer adds to the figures that {@code ulimit -d} and {@code -v} cap. */
    static final class Commits {
        public static void main(String[] args) throws IOException {
            CoalescingPool pool = open(args[0], Ticker.real());
            long[] before = {mib("VmData:"), mib("VmSize:")};
            pool.allocate(1024);
            System.out.println((mib("VmData:") - before[0]) + " " + (mib("VmSize:") - before[1]));
        }

        private static long mib(String name) throws IOException {
            String status = Files.readString(Path.of("/proc/self/status"));
            int start = status.indexOf(name) + name.length();
            return Long.parseLong(
                            status.substring(start, status.indexOf("kB", start)).strip())
                    >> 10;
        }
    }

    /** Sizes that never suit the buffer before, when two would pass the JVM's cap of 64 MiB. */
    static final class NearTheDirectCap {
        public static void main(String[] args) {
            try (ByteBufferPool pool = ByteBufferPool.create("limit=none")) {
                long before = collections();
                for (int round = 0; round < 6; round++) {
                    pool.acquire(round % 2 == 0 ? 50 * MIB : 20 * MIB).close();
                }
                System.out.println("collections " + (collections() - before));
            }
        }

        private static long collections() {
            return ManagementFactory.getGarbageCollectorMXBeans().stream()
                    .mapToLong(GarbageCollectorMXBean::getCollectionCount)
                    .sum();
        }
    }

    static final class DirectInHugePages {
        public static void main(String[] args) {
            try (ByteBufferPool pool = ByteBufferPool.create()) {
                long before = ProcFiles.hugePageBytes();
                PooledBuffer pooled = pool.acquire(100 * MIB);
                long kernel = ProcFiles.hugePageBytes() - before;
                long own = pool.statistics().hugePageBytes();
                System.out.println(
                        "kernel " + kernel + " own " + own + " agree " + (Math.abs(kernel - own) <= 8 * MIB));
                pooled.close();
            }
        }
    }

    static final class WithoutUnsafe {
        public static void main(String[] args) {
            try {
                ByteBufferPool.create().close();
            } catch (SettingsException e) {
                System.out.println(e.getMessage());
            }
        }
    }

    private static CoalescingPool open(String spec, Ticker ticker) {
        Settings settings = Settings.DEFAULTS.withSpec(spec);
        return spec.startsWith("Direct")
                ? DirectProvider.create(settings, Machine.real(), ticker)
                : ArenaProvider.create(settings, Machine.real(), ticker);
    }

    private static void describe(CoalescingPool pool, int errors) {
        pool.allocate(7 * MIB).release();
        pool.trim();
        pool.checkInvariants();
        System.out.println(
                "struck " + (errors > 0) + ", held " + pool.statistics().heldBytes() + ".");
    }

    private static void fillHeap(int spareObjects) {
        for (int length = 1 << 16; length > 0; length /= 16) {
            try {
                while (true) {
                    Object[] link = new Object[length];
                    link[0] = ballast;
                    ballast = link;
                }
            } catch (OutOfMemoryError e) {
                // On with smaller pieces.
            }
        }
        for (int i = 0; i < spareObjects && ballast.length == 1; i++) {
            ballast = (Object[]) ballast[0];
        }
    }
}
