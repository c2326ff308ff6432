/** What tracing costs. */
@NullMarked
package dev.quiver.bench.job.trace;

import org.jspecify.annotations.NullMarked;
