/** The {@code rocksdb} study. */
@NullMarked
package dev.quiver.bench.job.rocks;

import org.jspecify.annotations.NullMarked;
