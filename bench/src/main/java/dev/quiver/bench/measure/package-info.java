/** The one way to measure: knobs, a grid of their values, forks in rounds, and the ranking of what they found. */
@NullMarked
package dev.quiver.bench.measure;

import org.jspecify.annotations.NullMarked;
