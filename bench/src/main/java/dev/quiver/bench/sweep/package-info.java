/** The {@code sweep} command: batch size against allocator. */
@NullMarked
package dev.quiver.bench.sweep;

import org.jspecify.annotations.NullMarked;
