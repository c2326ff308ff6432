/** The allocator that finds misuse. */
@NullMarked
package dev.quiver.pools.internal.guard;

import org.jspecify.annotations.NullMarked;
