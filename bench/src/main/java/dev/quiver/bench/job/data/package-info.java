/** The data of the jobs on record batches: built-in or the user's, and the knobs that shape and read them. */
@NullMarked
package dev.quiver.bench.job.data;

import org.jspecify.annotations.NullMarked;
