/** Chunks, and the slabs that small ones are cut from. */
@NullMarked
package dev.quiver.pools.internal.heap.slab;

import org.jspecify.annotations.NullMarked;
