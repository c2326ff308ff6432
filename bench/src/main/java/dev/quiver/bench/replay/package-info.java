/** The {@code replay} command. */
@NullMarked
package dev.quiver.bench.replay;

import org.jspecify.annotations.NullMarked;
