/** Who allocated a buffer, who leaked it, and what the pool holds. */
@NullMarked
package dev.quiver.tracing;

import org.jspecify.annotations.NullMarked;
