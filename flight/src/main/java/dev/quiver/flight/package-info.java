/** Arrow Flight with its bytes kept in Arrow's memory. It uses only Arrow, gRPC and Netty, in the program's versions. */
@NullMarked
package dev.quiver.flight;

import org.jspecify.annotations.NullMarked;
