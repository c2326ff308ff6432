/** Mmap: one fresh mapping per buffer. */
@NullMarked
package dev.quiver.pools.internal.mmap;

import org.jspecify.annotations.NullMarked;
