/** A Netty echo server on loopback, under each {@code ByteBufAllocator}. */
@NullMarked
package dev.quiver.bench.study.echo;

import org.jspecify.annotations.NullMarked;
