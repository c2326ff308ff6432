/** Any pool as Netty's allocator. It needs {@code io.netty:netty-buffer}, 4.1 or 4.2, and no Arrow. */
@NullMarked
package dev.quiver.pools.netty;

import org.jspecify.annotations.NullMarked;
