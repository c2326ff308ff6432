package dev.quiver.spi;

import dev.quiver.PoolStatistics;

/** A source of native memory. Every method is safe to call from any thread. */
public interface Pool extends AutoCloseable {
    /**
     * Hands out at least {@code bytes} bytes (zero or more) that overlap no other live block.
     *
     * @throws PoolExhaustedException at the limit, or when the system has no memory; the pool stays usable
     * @throws IllegalStateException when the pool is closed
     */
    Block allocate(long bytes);

    /** The same for a buffer of which more is known. The agent gives hints for those of Arrow's vectors. */
    default Block allocate(long bytes, Hint hint) {
        return allocate(bytes);
    }

    /** The figures as they are now. */
    PoolStatistics statistics();

    /**
     * The figures for metrics, which ask often and do not read {@code hugePageBytes} here. Override it where that
     * figure is slow to find, and leave it 0.
     */
    default PoolStatistics quickStatistics() {
        return statistics();
    }

    /** Of the held bytes, those in direct {@code ByteBuffer}s. The JVM counts them, so Quiver's gauge leaves them out. */
    default long directBytes() {
        return 0;
    }

    /** Of the idle bytes, those kept ready for one thread or one size. {@code quiver replay} shows them apart. */
    default long cachedBytes() {
        return 0;
    }

    /** Returns idle memory to the system now. */
    default void trim() {}

    /** Returns idle memory to the system. Live blocks stay valid until they are released. */
    @Override
    void close();
}
