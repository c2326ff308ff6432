/** Measuring: JMH forks and other trials in interleaved rounds, with intervals over the forks. */
@NullMarked
package dev.quiver.bench.runner;

import org.jspecify.annotations.NullMarked;
