/** The {@code object-footprint} study. */
@NullMarked
package dev.quiver.bench.job.footprint;

import org.jspecify.annotations.NullMarked;
