/** The reading workload behind {@code compare} and {@code sweep}: its knobs, its data and its JMH benchmark. */
@NullMarked
package dev.quiver.bench.read;

import org.jspecify.annotations.NullMarked;
