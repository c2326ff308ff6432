/** Pool statistics for Micrometer, which the user supplies. */
@NullMarked
package dev.quiver.tracing.micrometer;

import org.jspecify.annotations.NullMarked;
