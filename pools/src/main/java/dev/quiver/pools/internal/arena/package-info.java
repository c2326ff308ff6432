/** Arena: the coalescing pool over pre-touched huge pages. */
@NullMarked
package dev.quiver.pools.internal.arena;

import org.jspecify.annotations.NullMarked;
