/** The command line's end of a visit to a running JVM. */
@NullMarked
package dev.quiver.bench.job.attach;

import org.jspecify.annotations.NullMarked;
