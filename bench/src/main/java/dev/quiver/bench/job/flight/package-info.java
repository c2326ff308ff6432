/** Flight calls to a server in a second JVM. */
@NullMarked
package dev.quiver.bench.job.flight;

import org.jspecify.annotations.NullMarked;
