/** The {@code run} command. */
@NullMarked
package dev.quiver.bench.launch;

import org.jspecify.annotations.NullMarked;
