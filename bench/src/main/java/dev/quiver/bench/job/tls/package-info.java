/** The {@code tls-server} study. */
@NullMarked
package dev.quiver.bench.job.tls;

import org.jspecify.annotations.NullMarked;
