/** The user's own program under the agent. */
@NullMarked
package dev.quiver.bench.job.program;

import org.jspecify.annotations.NullMarked;
