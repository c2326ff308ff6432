/** The {@code inspect} command. */
@NullMarked
package dev.quiver.bench.job.inspect;

import org.jspecify.annotations.NullMarked;
