/** Address ranges in which a buffer grows in place. */
@NullMarked
package dev.quiver.pools.internal.heap.growth;

import org.jspecify.annotations.NullMarked;
