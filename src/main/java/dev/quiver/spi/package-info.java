/** The contract that an allocator implements. It names no Arrow class. */
@NullMarked
package dev.quiver.spi;

import org.jspecify.annotations.NullMarked;
