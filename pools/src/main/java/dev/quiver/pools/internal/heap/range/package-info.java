/** Coalescing ranges, and the pages under them. */
@NullMarked
package dev.quiver.pools.internal.heap.range;

import org.jspecify.annotations.NullMarked;
