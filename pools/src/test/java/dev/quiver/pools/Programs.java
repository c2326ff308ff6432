package dev.quiver.pools;

import dev.quiver.Quiver;
import dev.quiver.QuiverAllocator;
import dev.quiver.SettingsException;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.BufferLedger;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;

/** Users' programs, each run in a JVM of its own. */
final class Programs {
    private Programs() {}

    static final class Installs {
        public static void main(String[] args) {
            try {
                Quiver.install();
                Quiver.install();
            } catch (SettingsException e) {
                System.out.println(e.getMessage());
                return;
            }
            try (BufferAllocator allocator = new RootAllocator()) {
                describe(allocator, Long.parseLong(args[0]));
                Quiver.statistics().ifPresent(statistics -> System.out.println("served " + statistics.allocations()));
            }
        }
    }

    static final class BuildsThenUsesArrowsOwn {
        public static void main(String[] args) {
            try (QuiverAllocator built =
                    Quiver.builder().set("rounding", "exact").build()) {
                describe(built, 100);
            }
            if (args.length > 0) {
                try (BufferAllocator stock = new RootAllocator()) {
                    describe(stock, 100);
                }
            }
        }
    }

    static final class PoolsByteBuffers {
        public static void main(String[] args) {
            try (ByteBufferPool pool = ByteBufferPool.create();
                    PooledBuffer pooled = pool.acquire(8)) {
                System.out.println("read " + pooled.buffer().putLong(42).getLong(0));
            }
        }
    }

    private static void describe(BufferAllocator allocator, long bytes) {
        try (ArrowBuf buffer = allocator.buffer(bytes)) {
            Object manager = ((BufferLedger) buffer.getReferenceManager()).getAllocationManager();
            System.out.println(manager.getClass().getSimpleName() + " " + buffer.capacity());
        } catch (OutOfMemoryException e) {
            System.out.println(e.getMessage());
        }
    }
}
