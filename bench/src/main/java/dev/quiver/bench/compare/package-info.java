/** The {@code compare} command. */
@NullMarked
package dev.quiver.bench.compare;

import org.jspecify.annotations.NullMarked;
