/** The tracers behind {@code quiver.trace}. Not API. */
@NullMarked
package dev.quiver.tracing.internal;

import org.jspecify.annotations.NullMarked;
