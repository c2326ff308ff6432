/** The JMH profiler for page faults and resident size, which is public API. */
@NullMarked
package dev.quiver.bench.profiler;

import org.jspecify.annotations.NullMarked;
