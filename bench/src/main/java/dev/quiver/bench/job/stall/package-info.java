/** How long an allocator makes other threads wait. */
@NullMarked
package dev.quiver.bench.job.stall;

import org.jspecify.annotations.NullMarked;
