/** The chunks that were just freed. */
@NullMarked
package dev.quiver.pools.internal.heap.cache;

import org.jspecify.annotations.NullMarked;
