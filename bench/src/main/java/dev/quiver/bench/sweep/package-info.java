/** The {@code sweep} command. */
@NullMarked
package dev.quiver.bench.sweep;

import org.jspecify.annotations.NullMarked;
