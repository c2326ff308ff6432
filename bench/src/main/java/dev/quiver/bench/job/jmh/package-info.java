/** Benchmarks that plain JMH forks. */
@NullMarked
package dev.quiver.bench.job.jmh;

import org.jspecify.annotations.NullMarked;
