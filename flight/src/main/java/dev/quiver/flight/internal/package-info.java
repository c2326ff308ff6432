/** Public for the agent alone. */
@NullMarked
package dev.quiver.flight.internal;

import org.jspecify.annotations.NullMarked;
