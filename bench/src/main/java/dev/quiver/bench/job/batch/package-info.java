/** What the jobs on record batches share: a fork's phases, its counts, and the row that they become. */
@NullMarked
package dev.quiver.bench.job.batch;

import org.jspecify.annotations.NullMarked;
