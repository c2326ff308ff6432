/** The {@code replay} command. */
@NullMarked
package dev.quiver.bench.job.replay;

import org.jspecify.annotations.NullMarked;
