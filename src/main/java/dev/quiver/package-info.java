/** Chooses the allocator under Apache Arrow Java. Start at {@link dev.quiver.Quiver}. */
@NullMarked
package dev.quiver;

import org.jspecify.annotations.NullMarked;
