package dev.quiver.pools.internal.heap.range;

import dev.quiver.internal.os.SystemCallException;

/**
 * One piece of memory from the system, as a run of equal pages. A page is the unit in which memory is counted as held
 * and is returned. The defaults suit memory that can only be returned whole, which is an extent of one page.
 */
public interface Extent {
    /** A multiple of 64. */
    long address();

    long bytes();

    default long pageBytes() {
        return bytes();
    }

    /** Whether its memory goes back by {@link #close} alone. */
    default boolean returnsWhole() {
        return true;
    }

    /** False for a page that is kept in small pages, where its neighbours may be huge ones. */
    default boolean isUsual(long offset) {
        return true;
    }

    /** Lets the page at that offset be held and returned in parts, until all of it is purged. False if it cannot be. */
    default boolean split(long offset) {
        return false;
    }

    /** Makes at least these bytes writable. Any thread may call it at any time. */
    default void commit(long offset, long bytes) throws SystemCallException {}

    /** Backs these pages. Other threads may be using them. */
    void populate(long offset, long bytes) throws SystemCallException;

    /** Returns these whole pages, or part of a split one, and keeps the addresses. Never called where it {@link #returnsWhole}. */
    default void purge(long offset, long bytes) throws SystemCallException {}

    /** Whether {@link #takePage} can be tried between its usual pages and those of any other extent of its source that says so. */
    default boolean moves() {
        return false;
    }

    /**
     * Moves a page from under that address to this committed offset. The caller alone uses both.
     *
     * @return false if nothing has changed
     * @throws SystemCallException if the page at the offset must never be used again
     */
    default boolean takePage(long fromAddress, long offset) throws SystemCallException {
        return false;
    }

    /**
     * Called now and then while it holds nothing. It gives back what it can and still be read, since a program that
     * reads a buffer after freeing it survives that under Arrow's own managers.
     *
     * @return false if it should be closed instead
     */
    default boolean retire() throws SystemCallException {
        return true;
    }

    /** Returns all of it. After a failure it is still usable. */
    void close() throws SystemCallException;
}
