/** The algorithm that Arena and Direct share. See {@link dev.quiver.pools.internal.heap.CoalescingPool}. */
@NullMarked
package dev.quiver.pools.internal.heap;

import org.jspecify.annotations.NullMarked;
