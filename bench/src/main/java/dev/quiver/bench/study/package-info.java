/** The {@code study} command. */
@NullMarked
package dev.quiver.bench.study;

import org.jspecify.annotations.NullMarked;
