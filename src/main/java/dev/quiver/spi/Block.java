package dev.quiver.spi;

/** Native memory that a {@link Pool} has handed out. */
public interface Block {
    /** Where the memory starts: a multiple of 64. */
    long address();

    /**
     * Makes it that large, which is more than it is now, at the same address and with the same contents. Only its one
     * holder calls this.
     *
     * @return false if it stays as it is, for whatever reason; the caller then allocates and copies
     */
    default boolean grow(long bytes) {
        return false;
    }

    /** Gives the memory back. Called once, on any thread, perhaps after the pool has closed. */
    void release();
}
