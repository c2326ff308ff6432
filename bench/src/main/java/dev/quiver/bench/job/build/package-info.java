/** Building vectors a value at a time. */
@NullMarked
package dev.quiver.bench.job.build;

import org.jspecify.annotations.NullMarked;
