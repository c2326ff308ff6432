/** Writing a file. */
@NullMarked
package dev.quiver.bench.job.write;

import org.jspecify.annotations.NullMarked;
