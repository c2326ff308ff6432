/** Direct: the coalescing pool over direct {@code ByteBuffer}s. */
@NullMarked
package dev.quiver.pools.internal.direct;

import org.jspecify.annotations.NullMarked;
