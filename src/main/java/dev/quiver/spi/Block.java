package dev.quiver.spi;

/** Native memory that a {@link Pool} has handed out. */
public interface Block {
    /** Where the memory starts: a multiple of 64. */
    long address();

    /** Gives the memory back. Called once, on any thread, perhaps after the pool has closed. */
    void release();
}
