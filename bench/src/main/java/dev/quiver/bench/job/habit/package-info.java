/** What everyday ways of using vectors cost in resident memory. */
@NullMarked
package dev.quiver.bench.job.habit;

import org.jspecify.annotations.NullMarked;
