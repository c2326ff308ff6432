/** Netty's two allocators behind the pool contract. */
@NullMarked
package dev.quiver.pools.internal.netty;

import org.jspecify.annotations.NullMarked;
