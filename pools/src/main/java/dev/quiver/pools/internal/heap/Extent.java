package dev.quiver.pools.internal.heap;

import dev.quiver.internal.os.SystemCallException;

/**
 * One piece of memory from the system, as a run of equal pages. A page is the unit in which memory is counted as held
 * and is returned. Memory that can only be returned whole is an extent of one page.
 */
public interface Extent {
    /** A multiple of 64. */
    long address();

    long bytes();

    long pageBytes();

    /** Backs these whole pages. Other threads may be using them. */
    void populate(long offset, long bytes) throws SystemCallException;

    /** Returns these whole pages and keeps their addresses. Never called on an extent of one page. */
    void purge(long offset, long bytes) throws SystemCallException;

    /** Returns all of it. After a failure it is still usable. */
    void close() throws SystemCallException;
}
