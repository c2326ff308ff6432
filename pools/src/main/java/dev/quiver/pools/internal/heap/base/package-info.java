/** What all tiers of the pool share: its totals, its lock, and the arithmetic of sizes. */
@NullMarked
package dev.quiver.pools.internal.heap.base;

import org.jspecify.annotations.NullMarked;
